"""Format 3 kept nothing of a removed album, and nothing of what a link was made for."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from morelike.library.library import Library
from morelike.settings import Settings
from morelike.web.application import create_app
from tests.judges.support import Visitor, trials
from tests.promises.test_stored_data import FORMATS
from tests.support import Api, ids

STUDY = "(SELECT id FROM subjects WHERE kind = 'attribute' AND number = 2)"  # It is on album 1.


@pytest.fixture
def upgraded(tmp_path):
    """Gives the API of format 3's data folder, after the SQL has changed that."""
    data_dir, opened = shutil.copytree(FORMATS[2] / "data", tmp_path / "data"), []

    def upgrade(sql):
        with closing(sqlite3.connect(data_dir / "morelike.sqlite")) as db:
            db.executescript(sql)
        opened.append(Library(Settings(data_dir=data_dir)))
        return Api(TestClient(create_app(opened[0]), base_url="http://localhost"))

    yield upgrade
    opened[0].database.close()


def test_an_undo_returns_to_the_pictures_answered_in_an_album_that_was_removed(upgraded):
    api = upgraded(f"""
        DELETE FROM albums;
        INSERT INTO steps (subject_id, action, settings, created_at)
        VALUES ({STUDY}, 'change', '{{"album_id": null, "study": null}}', '2026-12-01 00:00:00');
    """)
    assert api.get("/attributes/2/ranking")["total"] == 12
    api.post("/attributes/2/undo", any=True)
    answers = api.items("/attributes/2/comparisons")
    answered = {answer[side] for answer in answers for side in ("left_id", "right_id")}
    assert set(ids(api.items("/attributes/2/ranking"))) == answered != set()
    assert "a removed album" in api.client.get("/attributes/2").text


def test_a_link_of_a_scale_with_a_search_and_an_album_stays_in_the_album(upgraded):
    api = upgraded(f"""
        UPDATE steps SET settings = json_set(settings, '$.session_id', 1, '$.study', null)
        WHERE subject_id = {STUDY} AND action = 'create';
    """)
    inside = {image["path"] for image in api.items("/albums/1/images")}
    api("PATCH", "/attributes/2", {"filters": {}, "session_id": None})
    url, known = api.items("/attributes/2/links")[0]["url"], len(trials(api, "/attributes/2"))
    visitor = Visitor(api, url)
    visitor = visitor.start() if "/join" in visitor.page else visitor
    while not visitor.is_done:
        visitor.answer("left")
    new = trials(api, "/attributes/2")[known:]
    assert set() < {trial[side] for trial in new for side in ("left", "right")} <= inside
