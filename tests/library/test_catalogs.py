"""What is kept in memory of a collection: that it fits the request, and that it is let go."""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from morelike.indexing.manage import folders
from morelike.library.library import Library
from morelike.library.tables import Collection
from tests.support import index, put, until

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def open_files(library):
    """Those of the library's collections: one entry for each mapping, and for each descriptor."""
    found = Path("/proc/self/maps").read_text().splitlines()
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            found.append(os.readlink(descriptor))
    return [line for line in found if str(library.settings.data_dir / "collections") in line]


@pytest.fixture
def look(api, library, folder):
    """Shows a filtered search and its scale. No garbage is collected, as on an idle server."""
    for seed in range(6):
        put(folder, f"a/{seed}.png", seed)
    session = api.start(index(library, folder).id, 1, filters={"folder": "a"})
    attribute = api.attribute(1, session_id=1)
    api.compare(attribute, (1, 2, "left"))

    def look():
        assert all(api.client.get(page).is_success for page in (session, attribute))

    gc.disable()
    look()
    assert open_files(library)
    yield look
    gc.enable()


@ON_LINUX
@pytest.mark.parametrize("by_the_server", [True, False])
def test_a_replaced_generation_is_closed(library, folder, look, by_the_server):
    put(folder, "a/new.png", 9)
    index(library if by_the_server else Library(library.settings), folder)
    until(lambda: not any("(deleted)" in file for file in open_files(library)), seconds=20)


@ON_LINUX
@pytest.mark.parametrize("by_the_server", [True, False])
def test_a_removed_collection_is_closed(library, look, by_the_server):
    folders.remove(library if by_the_server else Library(library.settings), 1)
    until(lambda: not open_files(library), seconds=20)


@ON_LINUX
def test_open_files_do_not_pile_up_while_pictures_are_added(library, folder, look, monkeypatch):
    monkeypatch.setattr("morelike.indexing.steps.preparing.prepare", lambda *_, **__: None)
    counts = []
    for seed in range(10, 15):
        put(folder, f"a/{seed}.png", seed)
        index(library, folder)
        look()
        counts.append(len(open_files(library)))
    assert len(set(counts)) == 1


def test_a_request_that_began_before_a_scan_gets_the_catalog_of_its_own_moment(library, folder):
    files = [put(folder, f"{seed}.png", seed) for seed in range(3)]
    index(library, folder)

    def listed(db):
        catalog = library.catalog(db, db.get(Collection, 1))
        return catalog.ids[catalog.listed].tolist()

    with library.database.read() as earlier:
        assert listed(earlier) == [1, 2, 3]
        files[0].unlink(), put(folder, "new.png", 9)
        index(library, folder)
        with library.database.read() as later:
            assert [listed(db) for db in (later, earlier, later)] == [
                [2, 3, 4],
                [1, 2, 3],
                [2, 3, 4],
            ]
