"""A server notices what happens in a folder, with no scan being asked for."""

import os
import shutil
import threading
import time
from contextlib import ExitStack, suppress

import pytest
import watchfiles

from morelike.errors import Unavailable
from morelike.indexing import background, watching
from morelike.indexing.background import Background
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import folder_list, folders
from morelike.indexing.read.readers import on_this_machine
from morelike.indexing.scan import surveying
from morelike.indexing.scan.surveying import survey
from morelike.library.library import Library
from morelike.library.status import collection_now
from tests.support import encoded, images_of, index, noise, put, until


@pytest.fixture
def serve(library, folder, monkeypatch):
    """Starts a server's background work, for a collection that holds a.png."""
    monkeypatch.setattr(surveying, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(background, "PATROL_SECONDS", 0.05)
    monkeypatch.setattr(watching, "TICK_MILLISECONDS", 20)
    monkeypatch.setattr(watching, "SECONDS_BETWEEN_TRIES", 0.05)
    put(folder, "a.png", 1)
    index(library, folder)
    looks, survey = [], surveying.survey

    def noting_watchers(*arguments, patient=False, **options):
        found = survey(*arguments, patient=patient, **options)
        looks.extend([threading.current_thread()] if patient else [])
        return found

    monkeypatch.setattr(surveying, "survey", noting_watchers)
    with ExitStack() as stack:

        def serve(watch=True):
            work = Background(Library(library.settings.model_copy(update={"watch": watch})))
            stack.callback(work.stop)
            work.start()
            until(lambda: looks or not watch)
            return work

        serve.looks = looks
        yield serve


def comes_to_hold(library, *paths):
    def holds():
        collection = library.collection(1)
        listed = {image.path for image in images_of(library, collection)}
        return collection.state == "ready" and listed == set(paths)

    until(holds, seconds=20)


def test_pictures_that_come_move_and_go_are_noticed(library, folder, serve):
    put(folder, "while it was off.png", 2)
    serve()
    comes_to_hold(library, "a.png", "while it was off.png")
    (folder / "while it was off.png").unlink(), put(folder, "new/deep/b.png", 3)
    comes_to_hold(library, "a.png", "new/deep/b.png")
    (folder / "new/deep/b.png").rename(folder / "new/deep/c.png")
    comes_to_hold(library, "a.png", "new/deep/c.png")
    shutil.rmtree(folder / "new"), put(folder, "new/deep/d.png", 4)
    comes_to_hold(library, "a.png", "new/deep/d.png")


def test_a_share_that_sends_no_events_is_looked_at_all_the_same(
    library, folder, serve, monkeypatch, tmp_path
):
    watch = watchfiles.watch
    (silent := tmp_path / "silent").mkdir()
    monkeypatch.setattr(watchfiles, "watch", lambda *_, **options: watch(silent, **options))
    monkeypatch.setattr(watching, "SECONDS_BETWEEN_LOOKS", 0.1)
    serve(), put(folder, "b.png", 2)
    comes_to_hold(library, "a.png", "b.png")


def test_the_limit_of_inotify_is_named_and_pictures_still_appear(
    library, folder, serve, monkeypatch
):
    def at_the_limit(*_, **__):
        raise OSError('OS file watch limit reached. about ["/x"] (Error { kind: MaxFilesWatch })')

    monkeypatch.setattr(watchfiles, "watch", at_the_limit)
    monkeypatch.setattr(watching, "SECONDS_BETWEEN_LOOKS", 0.1)
    serve(), put(folder, "b.png", 2)
    comes_to_hold(library, "a.png", "b.png")
    assert "fs.inotify.max_user_watches" in library.collection(1).watch_problem


def test_an_unplugged_drive_is_named_loses_nothing_and_is_watched_again(library, folder, serve):
    serve()
    away = folder.rename(folder.with_name("away"))
    assert "gone" in until(lambda: library.collection(1).watch_problem, seconds=20)
    comes_to_hold(library, "a.png")
    put(away, "b.png", 2), away.rename(folder)
    comes_to_hold(library, "a.png", "b.png")
    until(lambda: not library.collection(1).watch_problem, seconds=20)


def test_each_of_several_folders_is_watched_even_while_another_is_away(library, folder, serve):
    serve()
    folder_list.add(library, 1, phone := put(folder.with_name("phone"), "b.png", 2).parent)
    Indexer(library, 1).run(), put(phone, "c.png", 3)
    comes_to_hold(library, "a.png", "phone/b.png", "phone/c.png")
    away = folder.rename(folder.with_name("away"))
    until(lambda: library.collection(1).folders[0].problem, seconds=20)
    (phone / "b.png").unlink()
    comes_to_hold(library, "a.png", "phone/c.png")
    put(away, "d.png", 4), away.rename(folder)
    comes_to_hold(library, "a.png", "d.png", "phone/c.png")
    assert not library.collection(1).folders[0].problem


def test_one_of_two_servers_watches_and_the_other_takes_over(library, folder, serve):
    first, _ = serve(), serve()
    put(folder, "b.png", 2)
    comes_to_hold(library, "a.png", "b.png")
    assert len(set(serve.looks)) == 1
    first.stop(), put(folder, "c.png", 3)
    comes_to_hold(library, "a.png", "b.png", "c.png")


def test_the_setting_turns_it_off(library, folder, serve):
    serve(watch=False), put(folder, "b.png", 2)
    folders.request_scan(library, 1)  # Once the server has done this, it has seen the collection.
    comes_to_hold(library, "a.png", "b.png")
    assert not serve.looks


def test_a_file_that_is_still_being_copied_waits(library, folder):
    put(folder, "a.png", 1)
    collection = index(library, folder)
    for name in ("a.png", "b.png"):
        os.utime(put(folder, name, encoded(noise(2))[:99]), (0, time.time() + 1))
    found = survey(library, collection, patient=True)
    assert found.is_waiting and not (found.has_changes or found.unread or found.unmatched)
    assert len(survey(library, collection, patient=False).unread) == 2


def test_what_a_scan_has_dealt_with_is_no_news(library, tmp_path):
    """The data folder lies in this folder too, so any news would start scan after scan."""
    for name, content in {"a.png": 1, "b.png": b"broken", "c.txt": b"", "x.lrdata/d": 2}.items():
        put(tmp_path, name, content)
    (tmp_path / "link.png").symlink_to("nowhere")
    collection = index(library, tmp_path)
    found = survey(library, collection, patient=False)
    assert not found.has_changes and found.found.folders == [str(tmp_path)]
    (tmp_path / "b.png").unlink()
    assert survey(library, collection, patient=False).has_changes


@pytest.mark.parametrize("moved", ["", "trip"])
def test_indexing_carries_on_when_a_folder_that_was_renamed_away_is_back(
    library, folder, serve, moved
):
    names = [f"trip/{number}.png" for number in range(30)]
    for seed, name in enumerate(names, 2):
        put(folder, name, seed)
    place, away = folder / moved, folder.with_name("away")

    def renaming(job):
        if not away.exists():
            place.rename(away)
        yield from on_this_machine(job)

    folders.request_scan(library, 1)
    with suppress(Unavailable):
        Indexer(library, 1, reader=renaming).run()
    status = collection_now(library, 1)
    assert (status.images, status.skipped) == (1, 0)
    assert moved or "plug that in" in status.failure
    away.rename(place)
    serve()
    comes_to_hold(library, "a.png", *names)
