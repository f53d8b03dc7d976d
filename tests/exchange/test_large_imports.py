"""An import is stored a batch at a time. Here a batch is 4 records, and it is held between two."""

import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager

import numpy as np
import pytest
import sqlalchemy as sa

from morelike.errors import Conflict
from morelike.exchange.vectors import vector_import
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import import_drafts
from morelike.library.library import Library
from morelike.library.tables import Collection, Image
from tests.support import images_of, import_array

pytestmark = pytest.mark.database

OLD, NEW = np.random.default_rng(0).normal(size=(2, 10, 4)).astype(np.float32)
GROWN = np.concatenate([NEW, -NEW[:2]])


def between_batches(patch, act):
    """`act` is called with the number of batches that have been stored."""
    turn, done = import_drafts.short_write, []

    @contextmanager
    def turn_then_act(library):
        with turn(library) as db:
            yield db
        done.append(True)
        act(len(done))

    patch(import_drafts, "RECORDS_AT_ONCE", 4)
    patch(import_drafts, "short_write", turn_then_act)


def import_and_die(settings, operation, file, batches):
    between_batches(setattr, lambda done: done == batches and os.kill(os.getpid(), signal.SIGTERM))
    operation(Library(settings), file, "bulk")


def kill_after(batches, library, operation, file):
    if sys.platform != "linux":
        pytest.skip("it forks")
    library.database.close()  # A fork must not share its connections.
    arguments = (library.settings, operation, file, batches)
    process = multiprocessing.get_context("fork").Process(target=import_and_die, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGTERM


def vectors_of(library):
    collection = library.collection_named("bulk")
    rows = [image.row for image in images_of(library, collection)]
    return library.vector_file(collection).read(collection.rows)[rows].tolist()


def stored(library):
    """How many collections, images and vector files there are, hidden or not."""
    with library.database.read() as db:
        counts = [db.scalar(sa.select(sa.func.count(table.id))) for table in (Collection, Image)]
    return *counts, len([*library.settings.data_dir.rglob("*.f32")])


@pytest.fixture
def file(tmp_path):
    np.save(tmp_path / "new.npy", GROWN)
    return tmp_path / "new.npy"


def test_answers_are_stored_in_the_midst_of_an_import(api, library, digits, file, monkeypatch):
    session, seen = api.start(1, 1), []

    def answer(done):
        api.label(session, {done + 1: True})
        seen.append(stored(library)[1] - 300)

    between_batches(monkeypatch.setattr, answer)
    vector_import.import_vectors(library, file, "bulk")
    assert seen == [4, 8, 12] and api.get(session)["labels"]["total"] == 3
    assert vectors_of(library) == GROWN.tolist()


def test_an_import_does_not_show_until_it_is_whole(api, library, file, monkeypatch):
    seen = []

    def look(_):
        seen.append(api.items("/collections"))
        api.refusal(404, "GET", "/collections/1/images")
        api.refusal(422, "POST", "/attributes", {"collection_id": 1, "name": "early"})

    between_batches(monkeypatch.setattr, look)
    vector_import.import_vectors(library, file, "bulk")
    assert seen == [[]] * 3 and len(api.images(1)) == 12


def test_answers_given_in_the_midst_of_an_update_are_kept(api, library, file, monkeypatch):
    session = api.start(import_array(library, OLD, "bulk"), 1)
    between_batches(monkeypatch.setattr, lambda done: api.label(session, {done + 1: True}))
    vector_import.update(library, file, "bulk")
    labelled = [label["image_id"] for label in api.items(f"{session}/labels")]
    assert labelled[:6] == [2, 3, 4, 5, 6, 7] and len(api.items(f"{session}/results")) == 12
    assert [(i["id"], i["path"]) for i in api.images(1)[:10]] == [
        (n + 1, str(n)) for n in range(10)
    ]
    assert vectors_of(library) == GROWN.tolist() and stored(library) == (1, 12, 1)


def test_an_import_that_is_refused_at_the_end_leaves_nothing(library, file, monkeypatch):
    def take_the_name(done):
        if done == 2:  # The other import must not take this one for abandoned.
            import_array(library, OLD, "bulk")
            assert stored(library)[1] == 18

    between_batches(monkeypatch.setattr, take_the_name)
    with pytest.raises(Conflict, match="already holds"):
        vector_import.import_vectors(library, file, "bulk")
    assert stored(library) == (1, 10, 1) and vectors_of(library) == OLD.tolist()


def test_a_killed_import_does_not_show_and_the_retry_clears_it_away(library, file):
    kill_after(2, library, vector_import.import_vectors, file)
    assert not library.collections()
    vector_import.import_vectors(library, file, "bulk")
    assert stored(library) == (1, 12, 1) and vectors_of(library) == GROWN.tolist()


def test_an_update_that_is_killed_before_its_commit_changes_nothing(library, file):
    id = import_array(library, OLD, "bulk")
    kill_after(3, library, vector_import.update, file)
    assert vectors_of(library) == OLD.tolist() and library.collection(id).state == "ready"
    vector_import.update(library, file, "bulk")
    assert stored(library) == (1, 12, 1) and vectors_of(library) == GROWN.tolist()


@pytest.mark.parametrize("file_is_lost", [False, True])
def test_an_update_that_is_killed_after_its_commit_is_finished_by_the_next_indexer(
    library, file, file_is_lost
):
    id = import_array(library, OLD, "bulk")
    if file_is_lost:
        library.vector_file(library.collection(id)).path.unlink()
    kill_after(4, library, vector_import.update, file)
    assert library.collection(id).state == "preparing"
    import_array(library, OLD, "other")  # It clears abandoned drafts away, but not this one.
    Indexer(library, id).run()
    assert stored(library) == (2, 22, 2) and vectors_of(library) == GROWN.tolist()


def test_an_update_stores_only_what_has_changed(library, file):
    id = import_array(library, NEW, "bulk")
    vector_import.update(library, file, "bulk")
    versions = [image.version for image in images_of(library, library.collection(id))]
    assert [version > 0 for version in versions] == [False] * 10 + [True] * 2
    assert vectors_of(library) == GROWN.tolist()
