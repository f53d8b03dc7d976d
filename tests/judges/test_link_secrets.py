"""The database alone reveals no link, yet links go on working and can be shown again."""

import json
import os
import shutil

import pytest
from fastapi.testclient import TestClient

from morelike.cli.backup import restore
from morelike.exchange.backup import back_up
from morelike.library.library import Library
from morelike.settings import Settings
from morelike.web.application import create_app
from tests.promises.test_stored_data import FORMATS
from tests.support import Api

RELEASED_LINK = "/answer/ePvTZVVgaeKZy9h6FCRebjLvp2z5S3Xp"


def files_with(url, folder):
    secret = url.rpartition("/")[2].encode()
    forms = (secret, secret.hex().encode())
    files = [file for file in folder.rglob("*") if file.is_file()]
    return [file.name for file in files if any(form in file.read_bytes() for form in forms)]


def opened(data_dir, url=None):
    library = Library(Settings(data_dir=data_dir, database_url=url))
    return Api(TestClient(create_app(library), base_url="http://localhost"))


@pytest.fixture
def url(api, digits):
    return api.post(f"{api.start(1, 1)}/links", {"name": "one"})["url"]


def test_no_file_holds_a_new_link_and_its_key_is_private(api, library, url, tmp_path):
    back_up(library, tmp_path / "copy")
    assert api.items("/sessions/1/links")[0]["url"] == url
    assert files_with(url, tmp_path) == []
    if os.name != "nt":
        assert [key.stat().st_mode & 0o077 for key in tmp_path.rglob("link-key")] == [0, 0]


def test_without_its_key_a_link_works_but_cannot_be_shown(api, library, url):
    (library.settings.data_dir / "link-key").unlink()
    assert api.items("/sessions/1/links")[0]["url"] is None
    later = api.post("/sessions/1/links", {"name": "two"})["url"]  # It makes another key.
    first, second = api.items("/sessions/1/links")
    assert (first["url"], second["url"]) == (None, later) and "link-key" in first["warning"]
    page = api.client.get("/colleagues/sessions/1").text
    assert "link-key" in page and "/links/1/revoke" in page
    assert api.client.get(url).status_code == 200


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_links_survive_a_backup_and_one_from_before_they_were_sealed(
    request, library, url, tmp_path, monkeypatch, database
):
    back_up(library, tmp_path / "recent")
    shutil.copytree(FORMATS[0] / "data", tmp_path / "released")
    for name, link in [("recent", url), ("released", RELEASED_LINK)]:
        address = database == "postgres" and request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("MORELIKE_DATABASE_URL", address or "")
        restore(tmp_path / name, restored := tmp_path / f"from-{name}")
        api = opened(restored, address or None)
        assert api.items("/sessions/1/links")[0]["url"] == link
        assert api.client.get(link).status_code == 200
        assert files_with(link, restored) == []


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("restored", [False, True])
def test_every_link_of_an_earlier_format_is_shown_as_it_was(stored, tmp_path, restored):
    (restore if restored else shutil.copytree)(stored / "data", tmp_path / "old")
    said, api = json.loads((stored / "replies.json").read_text()), opened(tmp_path / "old")
    routes = [route for route in said if route.endswith("/links")]
    assert routes
    for route in routes:
        assert [each["url"] for each in api.items(route)] == [
            e["url"] for e in said[route]["items"]
        ]
        assert all(each["asks"] for each in api.items(route))
