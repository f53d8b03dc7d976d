import shutil
import threading
from functools import partial

import pytest

from morelike.cli.index import index as index_command
from morelike.exchange import backup
from morelike.indexing.indexer import Indexer, Stopped
from morelike.indexing.manage import folders, upkeep
from morelike.indexing.read import readers
from morelike.indexing.steps import extras, reencoding
from morelike.indexing.steps.adding_extras import ExtrasAdder, is_due
from morelike.library.library import Library
from morelike.library.status import collection_now
from morelike.library.vectors import record_files, region_records
from morelike.media import decoding
from tests import quarters
from tests.quarters import Quarters, draw_scenes, opened, scene
from tests.support import images_of, index, put, until

PICTURES = 8


@pytest.fixture
def scenes(library, folder, monkeypatch):
    """Indexes eight pictures, with options for `add_folder`."""
    encoder = quarters.register(monkeypatch)
    return partial(index, library, draw_scenes(folder, PICTURES - 4), encoder=encoder)


@pytest.fixture
def calls(monkeypatch):
    made, encode = [], Quarters.encode_fully
    monkeypatch.setattr(Quarters, "encode_fully", lambda *a: (made.append(1), encode(*a))[1])
    return made


def without_regions(library):
    """The paths of those pictures. Every other must have its own regions."""
    collection, lacking = library.collection(1), []
    files, held = library.store_files(collection, "regions"), collection.stores["regions"].held
    stored = dict(zip(files.rows(held).tolist(), files.records(held), strict=True))
    assert len(stored) == held
    for image in images_of(library, collection):
        if image.row not in stored:
            lacking.append(image.path)
            continue
        with collection.file(image.path).open("rb") as file:
            picture = decoding.decode(file, 500).picture
        own = region_records.pack(Quarters, Quarters(library.settings).encode_fully(picture))
        assert stored[image.row].tobytes() == own, image.path
    return lacking


def bytes_on_disk(library):
    return sum(file.stat().st_size for file in library.home(1).glob("regions-*"))


def test_new_edited_and_copied_pictures_get_regions_in_the_same_pass(library, folder, scenes):
    collection = scenes()
    for file in library.store_files(collection, "regions").paths:
        file.write_bytes(file.read_bytes() + b"what a crash leaves" * 3)
    put(folder, "new.png", scene(50, 1)), put(folder, "thing-0.png", scene(51, 3))
    shutil.copy(folder / "thing-2.png", folder / "copy.png")
    assert scenes().stores["regions"].held == PICTURES + 2 and without_regions(library) == []


def test_adding_regions_resumes_and_leaves_the_collection_ready(
    library, scenes, calls, monkeypatch
):
    before = scenes(regions=False)
    assert opened(library, 1)[1] is None and bytes_on_disk(library) == 0
    extras.choose_regions(library, 1, True)
    monkeypatch.setattr(readers, "SECONDS_BETWEEN_COMMITS", -1)
    ExtrasAdder(
        library, 1, must_stop=lambda: library.collection(1).stores["regions"].held >= 3
    ).run()
    halfway = collection_now(library, 1)
    assert (halfway.state, halfway.progress, halfway.regions.state) == ("ready", None, "adding")
    assert (halfway.regions.pictures, halfway.regions.lacking) == (3, 5)
    calls.clear(), ExtrasAdder(library, 1).run()
    assert len(calls) == 5 and without_regions(library) == []
    assert library.collection(1).version == before.version  # So caches and open pages stay.


def test_adding_regions_gives_way_to_a_scan(library, scenes):
    scenes(regions=False), extras.choose_regions(library, 1, True)
    ExtrasAdder(library, 1, show=lambda *_: folders.request_scan(library, 1)).run()
    assert library.collection(1).stores["regions"].held == 0
    Indexer(library, 1).run(wait=False)
    assert is_due(library.collection(1))


def test_a_file_that_is_gone_or_changed_is_named_and_a_copy_stands_in(library, folder, scenes):
    shutil.copy(folder / "thing-2.png", folder / "z.png")
    scenes(regions=False), extras.choose_regions(library, 1, True)
    gone = (folder / "thing-0.png").rename(folder.parent / "away.png")
    put(folder, "thing-1.png", scene(60)), (folder / "z.png").rename(folder.parent / "z.png")
    ExtrasAdder(library, 1).run()
    found = collection_now(library, 1).regions
    assert (found.state, found.lacking) == ("incomplete", 2) and "thing-0.png" in found.problem
    assert not is_due(library.collection(1))
    gone.rename(folder / "thing-0.png"), scenes(), ExtrasAdder(library, 1).run()
    assert collection_now(library, 1).regions.state == "ready" and without_regions(library) == []


@pytest.mark.parametrize(
    "damage", [lambda file: file.unlink(), lambda file: file.write_bytes(b"x")]
)
@pytest.mark.parametrize("which", [0, 1])
def test_damaged_region_files_are_not_used_and_are_made_again(library, scenes, damage, which):
    damage(library.store_files(scenes(), "regions").paths[which])
    assert opened(library, 1)[1] is None
    ExtrasAdder(library, 1).run()
    assert without_regions(library) == []
    assert bytes_on_disk(library) == collection_now(library, 1).regions.bytes


def test_a_full_disk_is_named_and_the_collection_stays_ready(library, scenes, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    scenes(regions=False), extras.choose_regions(library, 1, True)
    monkeypatch.setattr(record_files.RecordFiles, "append", full)
    ExtrasAdder(library, 1).run()
    found = collection_now(library, 1)
    assert found.state == "ready" and "No space left" in found.regions.problem


def test_a_change_of_encoder_brings_and_removes_regions(library, scenes, monkeypatch):
    scenes(encoder="pixels")
    stop, add = threading.Event(), reencoding.Draft.add
    monkeypatch.setattr(readers, "SECONDS_BETWEEN_COMMITS", -1)
    monkeypatch.setattr(reencoding.Draft, "add", lambda *a: (add(*a), stop.set()))
    upkeep.change_encoder(library, 1, Quarters.name)
    with pytest.raises(Stopped):
        Indexer(library, 1, stop).run()
    Indexer(library, 1).run()
    assert without_regions(library) == [] and not list(library.home(1).glob("next-*"))
    upkeep.change_encoder(library, 1, "pixels"), Indexer(library, 1).run()
    assert bytes_on_disk(library) == 0 and collection_now(library, 1).regions is None


def test_a_restored_collection_makes_its_regions_again(library, scenes, tmp_path):
    scenes(), backup.back_up(library, tmp_path / "backup")
    restored = Library(library.settings.apart(tmp_path / "backup"))
    assert bytes_on_disk(restored) == 0
    Indexer(restored, 1).run(), ExtrasAdder(restored, 1).run()
    assert without_regions(restored) == []


def test_the_setting_leaves_regions_unused_and_only_the_user_deletes_them(
    library, folder, scenes, calls
):
    scenes()
    held, without = (
        bytes_on_disk(library),
        Library(library.settings.model_copy(update={"regions": False})),
    )
    put(folder, "new.png", scene(50, 1))
    index(without, folder, encoder=None)
    status = collection_now(without, 1).regions
    assert (status.state, status.bytes, bytes_on_disk(library)) == ("off", held, held)
    assert library.stored(library.collection(1), "regions") is None
    calls.clear()
    ExtrasAdder(library, 1).run()
    assert len(calls) == 1 and without_regions(library) == []
    ExtrasAdder(without, 1).run(), extras.choose_regions(without, 1, False)
    assert bytes_on_disk(library) == 0
    extras.choose_regions(library, 1, True), ExtrasAdder(without, 1).run()
    assert without_regions(library) == []


def test_a_server_adds_regions_by_itself_and_states_and_frees_their_disk(library, scenes, request):
    scenes(regions=False)
    with library.database.write() as db:  # As the migration leaves an older collection.
        db.merge(library.collection(1)).wants_regions = None
    api = request.getfixturevalue("api")
    until(lambda: api.get("/collections/1")["regions"]["state"] == "ready")
    assert api.get("/collections/1")["regions"]["bytes"] == bytes_on_disk(library) == 256
    assert "They take 256 Bytes" in api.client.get("/collections/1").text
    assert api("PATCH", "/collections/1", {"regions": False})["regions"]["state"] == "off"
    assert bytes_on_disk(library) == 0 and "They are off" in api.client.get("/collections/1").text
    api.client.post("/collections/1/regions", data={"wanted": "true"})
    until(lambda: api.get("/collections/1")["regions"]["pictures"] == PICTURES)


def test_regions_are_refused_for_an_encoder_that_has_none(library, api, folder):
    put(folder, "a.png", 1), index(library, folder)
    refusal = api.refusal(409, "PATCH", "/collections/1", {"regions": True, "name": "other"})
    assert "siglip2" in refusal and api.get("/collections/1")["name"] == "pictures"
    assert "cannot have regions" in api.refusal(
        409, "POST", "/collections", {"folder": str(folder), "regions": True}
    )


def test_the_index_command_adds_and_deletes_regions(library, folder, scenes, monkeypatch):
    scenes(regions=False)
    if url := library.settings.database_url:
        monkeypatch.setenv("MORELIKE_DATABASE_URL", url.get_secret_value())
    command = partial(index_command, folder, data_dir=library.settings.data_dir)
    command(regions=True)
    assert without_regions(library) == []
    command(regions=False)
    assert bytes_on_disk(library) == 0
