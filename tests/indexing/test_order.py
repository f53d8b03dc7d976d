import threading
from collections import Counter

import numpy as np
import pytest

from morelike.indexing import indexer
from morelike.indexing.background import Background
from morelike.indexing.indexer import Indexer, Stopped
from morelike.indexing.manage import folders
from morelike.indexing.scan import reading_order
from morelike.library.library import Library
from tests.support import class_of, ids, images_of, index, put


@pytest.fixture
def library(library, monkeypatch):
    """It commits every four pictures, and reads only four ahead. A server leaves scans alone."""
    monkeypatch.setattr(Background, "index", lambda *_: None)
    monkeypatch.setattr(indexer, "LARGEST_COMMIT", 4)
    return Library(library.settings.model_copy(update={"workers": 1}))


@pytest.fixture
def trips(folder):
    for seed in range(40):
        put(folder, f"{'abcd'[seed // 10]}/{seed:02}.png", seed)
    return folder


def interrupt(library, folder, monkeypatch, after_commit, commits=1):
    stop, record, made = threading.Event(), indexer.record_results, []

    def record_and_count(*arguments):
        record(*arguments), made.append(1), after_commit()
        if len(made) == commits:
            stop.set()

    with monkeypatch.context() as patch, pytest.raises(Stopped):
        patch.setattr(indexer, "record_results", record_and_count)
        patch.setattr("morelike.indexing.read.readers.SECONDS_BETWEEN_COMMITS", 1000)
        Indexer(library, folders.add_folder(library, folder, encoder="pixels").id, stop).run()


def test_the_first_files_come_from_every_folder_and_from_all_through_each():
    sizes = {"2019": 600, "2020": 300, "2020/party": 3, "2021": 97}
    paths = [f"{name}/{at:03}.jpg" for name, size in sizes.items() for at in range(size)]
    ordered = reading_order.covering(paths)
    assert sorted(ordered) == sorted(paths)
    assert {path[:-8] for path in ordered[:4]} == set(sizes)
    counts = Counter(path[:-8] for path in ordered[:100])
    assert all(abs(counts[name] - size / 10) <= 1 for name, size in sizes.items())
    taken = sorted(int(path[5:8]) for path in ordered[:100] if path.startswith("2019"))
    assert max(np.diff([*taken, 600])) <= 20


def test_ids_and_searches_do_not_depend_on_the_order_of_reading(library, trips, monkeypatch):
    interrupt(library, trips, monkeypatch, lambda: None)
    assert {image.path[0] for image in images_of(library, library.collection(1))} == set("abcd")
    (trips / "d/39.png").unlink()
    spread = index(library, trips)
    monkeypatch.setattr(reading_order, "covering", sorted)
    points = []
    for collection in (spread, index(library, trips, "in order of paths")):
        paths = [image.path for image in images_of(library, collection)]
        assert paths == sorted(paths) and len(paths) == 39
        with library.database.read() as db:
            points.append(library.catalog(db, collection).space.structure.points.smooth)
    assert np.array_equal(*points)


def test_the_folder_that_is_opened_in_mid_run_comes_next(library, trips, api, monkeypatch):
    pages = []

    def opening():
        pages.append(api.client.get("/collections/1?folder=c").text)

    interrupt(library, trips, monkeypatch, opening, commits=4)
    assert "those in “c” first" in pages[-1]
    counts = Counter(map(class_of, api.images(1)))
    assert counts["c"] == 10 and counts.total() == 16


def test_a_scan_shows_waiting_folders_and_lists_new_pictures_last(library, trips, api, monkeypatch):
    put(trips, "d/late/x.png", 99), put(trips, "d/papers/x.pdf", b"text")
    seen = []
    folders.add_folder(library, trips, encoder="pixels")
    api("PATCH", "/collections/1", {"index_first": "b/"})
    interrupt(library, trips, monkeypatch, lambda: seen.append(api.images(1)), commits=2)
    menu = api.client.get("/collections/1/subfolders?folder=d").text
    page = api.client.get("/collections/1?folder=d/late").text
    assert set(map(class_of, seen[1])) == {"b"}
    assert ids(seen[1])[:4] == ids(seen[0]) and ids(seen[1]) != sorted(ids(seen[1]))
    assert "folder=d%2Flate" in menu and "0 of 1" in menu and "papers" not in menu
    assert 'class="more"' in page and "No picture meets" not in page
    index(library, trips)
    assert ids(api.images(1)) == sorted(ids(api.images(1)))
    assert " of " not in api.client.get("/collections/1/subfolders").text
