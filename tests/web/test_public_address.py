import pytest
from fastapi.testclient import TestClient

from morelike.errors import UserError
from morelike.settings import load_settings
from tests.support import Api
from tests.web.test_signing_in import BEARER, TOKEN, app_of


def link_and_page(library, host, **settings):
    api = Api(TestClient(app_of(library, **settings), base_url=f"http://{host}", headers=BEARER))
    link = api.post(f"{api.start(1, 1)}/links", {"name": "one"})
    return link, api.client.get("/colleagues/sessions/1").text


@pytest.mark.parametrize(
    ("host", "settings", "way_out"),
    [
        ("127.0.0.1:8000", {}, "--host 0.0.0.0"),
        ("127.0.0.1:8000", {"public_url": "https://pictures.example"}, "MORELIKE_TOKEN"),
        ("127.0.0.1:8000", {"token": TOKEN}, "MORELIKE_PUBLIC_URL"),
        ("pictures.example", {"token": TOKEN, "public_url": "http://[::1]:80"}, "[::1]"),
    ],
)
def test_a_link_that_works_only_here_says_so(library, digits, host, settings, way_out):
    link, page = link_and_page(library, host, **settings)
    assert "only on this computer" in link["warning"] and way_out in link["warning"]
    assert link["warning"] in page


def test_a_link_that_was_made_under_the_servers_own_name_needs_no_setting(library, digits):
    link, page = link_and_page(library, "pictures.example", token=TOKEN)
    assert (link["warning"], link["public_url"]) == (None, None) and "this computer" not in page


@pytest.mark.parametrize("given", ["https://pictures.example/", "https://pictures.example/team"])
def test_the_public_address_is_given_out_with_the_prefix_once(library, digits, given):
    settings = {"token": TOKEN, "path_prefix": "team", "public_url": given}
    link, page = link_and_page(library, "localhost", **settings)
    assert link["url"].startswith("/team/answer/") and link["warning"] is None
    assert link["public_url"] == f"https://pictures.example{link['url']}"
    assert f'value="{link["public_url"]}"' in page


@pytest.mark.parametrize("given", ["pictures.example", "https://a.example/team", "http://a?b"])
def test_a_public_address_that_cannot_work_is_refused(monkeypatch, given):
    monkeypatch.setenv("MORELIKE_PUBLIC_URL", given)
    with pytest.raises(UserError, match=r"MORELIKE_PUBLIC_URL cannot be .*\. It must look like"):
        load_settings()
