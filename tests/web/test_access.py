import re

import pytest
from fastapi.testclient import TestClient

from morelike.library.library import Library
from morelike.settings import Settings
from morelike.web.application import create_app


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:8000", 200),
        ("LOCALHOST", 200),
        ("[::1]:8000", 200),
        ("pictures.example", 403),
        ("localhost.example:8000", 403),
        ("", 403),
    ],
)
def test_only_loopback_host_names_are_served(client, host, status):
    for route in ("/", "/api/v1/health", "/static/icon.svg"):
        assert client.get(route, headers={"host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 204),
        ({"origin": "http://localhost", "sec-fetch-site": "same-origin"}, 204),
        ({"origin": "http://pictures.example"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_another_origin_may_change_nothing(api, digits, headers, status):
    assert api.client.delete(f"/api/v1/collections/{digits}", headers=headers).status_code == status
    assert api.get("/collections")["total"] == (status == 403)


def test_folders_outside_the_roots_cannot_be_browsed_or_reached_by_a_link(api, folder):
    (folder / "link").symlink_to("/")
    assert api.client.get("/folders", params={"path": "/"}).status_code == 403
    api.refusal(403, "POST", "/collections", {"folder": str(folder / "link")})


def test_large_bodies_are_refused_in_our_error_shape(tmp_path):
    library = Library(Settings(data_dir=tmp_path, max_upload_mb=0.1, max_request_mb=0.1))
    client = TestClient(create_app(library), base_url="http://localhost")
    for reply in (
        client.post("/api/v1/uploads", files={"file": ("a", bytes(100_001))}),
        client.post("/api/v1/uploads", files={"file": ("a", bytes(900_000))}),
        client.post("/api/v1/sessions", content=iter([bytes(200_000)])),
    ):
        assert reply.status_code == 413 and "0.1 MB" in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[" * 100_000,
        b"\xff",
        b'{"collection_id": NaN, "query": {}}',
        b'{"collection_id": 1, "query": {"text": "\\ud800"}, "\\ud800": 1}',
        b'{"collection_id": 99999999999999999999, "query": {}}',
    ],
    ids=lambda body: repr(body[:30]),
)
def test_a_body_that_cannot_be_read_gets_a_422(client, body):
    headers = {"content-type": "application/json"}
    reply = client.post("/api/v1/sessions", content=body, headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (422, "invalid")


@pytest.mark.parametrize("id", ["7", "-1", "9" * 30, "x"])
def test_every_route_gives_404_for_an_unknown_id(api, id):
    paths = api.client.get("/openapi.json").json()["paths"]
    for path, methods in paths.items():
        for method, operation in methods.items():
            if "{" in path and "requestBody" not in operation:
                api.refusal(404, method, re.sub(r"{\w+}", id, path).removeprefix("/api/v1"))


def test_a_page_for_an_unknown_id_says_so_in_html(client):
    reply = client.get("/sessions/7")
    assert reply.status_code == 404 and "<p>morelike cannot find this search" in reply.text
    assert "default-src 'self'" in reply.headers["content-security-policy"]
