import re
from datetime import timedelta

import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from morelike.exchange.backup import back_up
from morelike.library.library import Library
from morelike.storage.database import now
from morelike.web.application import create_app
from tests.support import Api, encoded, noise, serving

TOKEN = "a-token-for-the-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def app_of(library, **changes):
    library.settings = type(library.settings)(**library.settings.model_dump() | changes)
    return create_app(library)


def stranger(app, address="192.0.2.1"):
    return TestClient(app, "http://pictures.example", follow_redirects=False, client=(address, 1))


def signed_in(app, token=TOKEN):
    return stranger(app).post("/sign-in", data={"token": token}).cookies["morelike"]


def status_with(app, cookie, method="GET", path="/api/v1/collections"):
    return stranger(app).request(method, path, headers={"cookie": f"morelike={cookie}"}).status_code


def bearing(client, token):
    return client.get("/api/v1/collections", headers={"Authorization": f"Bearer {token}"})


def every_route(app, **values):
    """Each method and path, with 1 for any part that is not in `values`."""
    values = {"kind": "sessions", "verb": "refresh", "side": "left", "index": "0"} | values
    for route in iter_route_contexts(app.routes):
        for method in route.methods or ():
            yield method, re.sub(r"{(\w+)}", lambda found: values.get(found[1], "1"), route.path)


def answering(app, **values):
    client, found = stranger(app), set()
    for method, path in every_route(app, **values):
        reply = client.request(method, path)
        sent_to_sign_in = reply.headers.get("location", "").startswith("/sign-in?")
        if path.startswith("/api/") and not reply.is_success:
            assert reply.status_code == 401, path
        if not (reply.status_code == 401 or sent_to_sign_in or "revoked" in reply.text):
            found.add(path)
    return found


@pytest.fixture
def app(library, digits):
    return app_of(library, token=TOKEN)


@pytest.fixture
def owner(app):
    api = Api(TestClient(app, headers=BEARER))
    api.start(1, 1), api.attribute(1), api.upload(encoded(noise(1)))
    return api


def test_only_health_sign_in_and_static_files_answer_without_the_token(app, owner):
    assert len([*every_route(app)]) > 100
    assert answering(app) == {"/api/v1/health", "/sign-in"}
    assert stranger(app).get("/static/icon.svg").status_code == 200
    assert stranger(app).get("/static/%2e%2e/pyproject.toml").status_code == 404
    for wrong in ("Bearer", "Bearer wrong", f"Basic {TOKEN}", "Bearer é".encode()):
        reply = stranger(app).get("/api/v1/collections", headers={"Authorization": wrong})
        assert (reply.status_code, reply.json()["error"]["code"]) == (401, "unauthorized")


def test_a_link_opens_its_own_questions_and_nothing_once_it_is_revoked(app, owner):
    url = owner.post("/sessions/1/links", {"name": "one"})["url"]
    secret, client = url.rpartition("/")[2], stranger(app)
    own = {url, f"{url}/refresh", f"{url}/questions/1/left", f"{url}/examples/0"}
    clip = f"{url}/questions/1/left/clip"
    assert answering(app, secret=secret) == {"/api/v1/health", "/sign-in", clip, *own}
    assert client.get(clip).status_code == 404  # A picture's own file is never sent.
    assert client.get(f"{url}/questions/1/left").headers["content-type"] == "image/jpeg"
    assert client.get(f"{url}/questions/50/left").status_code == 404
    assert client.post(f"{url}/answer", data={"question": 50, "choice": "yes"}).status_code == 404
    as_token = {"Authorization": f"Bearer {secret}"}
    assert client.get("/api/v1/images/1/file", headers=as_token).status_code == 401
    owner("DELETE", "/links/1", status=204)
    assert answering(app, secret=secret) == {"/api/v1/health", "/sign-in"}


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/sessions/1?mode=one", "/sessions/1?mode=one"), ("//a.example", "/"), ("/\\a.example", "/")],
)
def test_a_browser_signs_in_and_out(app, owner, wanted, reached):
    client = stranger(app)
    assert client.post("/sign-in", data={"token": "wrong"}).status_code == 401
    reply = client.post("/sign-in", data={"token": TOKEN, "next": wanted})
    cookie = reply.headers["set-cookie"]
    assert reply.headers["location"] == reached and "HttpOnly" in cookie and TOKEN not in cookie
    assert client.get("/api/v1/sessions/1").status_code == 200
    foreign = {"origin": "http://other.example"}
    assert client.delete("/api/v1/sessions/1", headers=foreign).status_code == 403
    client.post("/sign-out")
    assert client.get("/api/v1/sessions/1").status_code == 401


def test_a_cookie_ends_with_its_time_or_its_token(library, app, monkeypatch):
    cookie = signed_in(app)
    for days, status in [(29, 200), (31, 401)]:
        with monkeypatch.context() as patch:
            later = now() + timedelta(days)
            patch.setattr("morelike.storage.sign_ins.now", lambda later=later: later)
            assert status_with(app, cookie) == status
    assert status_with(app_of(library, token="another"), cookie) == 401


def test_signing_out_ends_that_cookie_alone_on_every_server(library, app, tmp_path):
    leaving, staying = signed_in(app), signed_in(app)
    second = create_app(Library(library.settings))
    assert status_with(second, leaving) == 200
    back_up(library, tmp_path / "earlier")
    assert status_with(app, leaving, "POST", "/sign-out") == 303
    for server in (app, second):
        assert (status_with(server, leaving), status_with(server, staying)) == (401, 200)
    restored = create_app(Library(library.settings.apart(tmp_path / "earlier")))
    assert status_with(restored, leaving) == 401


def test_signing_in_again_ends_the_cookie_that_it_replaces(app):
    client = stranger(app)
    first, second = (client.post("/sign-in", data={"token": TOKEN}).cookies for _ in range(2))
    assert [status_with(app, each["morelike"]) for each in (first, second)] == [401, 200]


def test_an_address_gets_ten_guesses_a_minute_by_form_and_header_together(app, monkeypatch):
    clock = [0]
    monkeypatch.setattr("morelike.web.guards.rate_limit.monotonic", lambda: clock[0])
    cookie, guesser = signed_in(app), stranger(app)
    for number in range(5):
        assert bearing(guesser, f"header {number}").status_code == 401
        assert guesser.post("/sign-in", data={"token": f"form {number}"}).status_code == 401
    clock[0] = 59
    for token in ("wrong", TOKEN):  # The refusal must not tell the two apart.
        for reply in (bearing(guesser, token), guesser.post("/sign-in", data={"token": token})):
            assert (reply.status_code, reply.headers["retry-after"]) == (429, "60")
            assert "Wait 60 seconds" in reply.text
    assert status_with(app, cookie) == 200
    assert bearing(stranger(app, "192.0.2.2"), TOKEN).status_code == 200
    clock[0] = 61
    assert bearing(guesser, TOKEN).status_code == 200


def test_the_addresses_of_one_ipv6_network_share_their_guesses(app):
    replies = [bearing(stranger(app, f"2001:db8::{n}"), n).status_code for n in range(11)]
    assert replies == [401] * 10 + [429]
    assert bearing(stranger(app, "2001:db8:1::1"), TOKEN).status_code == 200


def test_a_script_that_repeats_an_old_token_locks_nobody_out(app):
    assert {bearing(stranger(app), "outdated").status_code for _ in range(12)} == {401}
    assert bearing(stranger(app), TOKEN).status_code == 200


def test_a_long_token_is_let_in_whatever_else_comes_from_its_address(library):
    client = stranger(app_of(library, token=(token := "0123456789abcdef" * 2)))
    assert [bearing(client, number).status_code for number in range(11)][-1] == 429
    assert bearing(client, token).status_code == 200


@pytest.mark.parametrize("sent", ["/team/pictures", ""], ids=["kept", "stripped"])
def test_every_address_that_is_given_out_has_the_prefix(library, digits, sent):
    client = TestClient(app_of(library, path_prefix="team/pictures/"), base_url="http://localhost")
    api = Api(client)
    session, attribute = api.taught(1, api.images(1)[0]), api.attribute(1)
    link = api.post(f"{session}/links", {"name": "one"})["url"]
    assert api.images(1)[0]["thumbnail_url"].startswith("/team/pictures/api/v1/")
    pages = [
        "/",
        "/docs",
        "/collections/1",
        "/collections/1/remove",
        "/collections/1/crop?image_id=1",
    ]
    pages += [session, f"{session}/pictures/2", f"{session}/filters", attribute, "/together?id=1"]
    for path in [*pages, f"/colleagues{session}", link.removeprefix("/team/pictures")]:
        reply = client.get(sent + path)
        addresses = re.findall(r'(?<!value)="(/[^"]*)"', reply.text)
        assert reply.status_code == 200 and addresses, path
        assert [a for a in addresses if not a.startswith("/team/pictures/")] == [], path
    assert client.get(f"{sent}/static/icon.svg").status_code == 200
    assert client.get(f"{sent}/openapi.json").json()["servers"] == [{"url": "/team/pictures"}]


def test_beyond_loopback_a_token_is_made_no_folder_is_open_and_logs_hold_no_secret(library, digits):
    data_dir = library.settings.data_dir
    with serving(data_dir, "--host", "0.0.0.0", "--log-requests") as server:
        server.refusal(401, "GET", "/collections")
        token = re.search(r"Sign in with: (\S+)", server.log.read_text())[1]
        server.client.post("/sign-in", data={"token": token})
        server.refusal(403, "POST", "/collections", {"folder": "~"})
        url = server.post(f"{server.start(1, 1)}/links", {"name": "one"})["url"]
        for path in (url, f"{url}/a/b/c/d", f"/{token}", f"/sessions/{token}", f"/?token={token}"):
            server.client.get(path)
        log = server.log.read_text()
    assert "/sessions/1/links 201" in log and "GET /answer/{secret} 200" in log
    assert log.count(token) == 1 and url.rpartition("/")[2] not in log
