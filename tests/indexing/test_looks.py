import shutil
from functools import partial

import numpy as np
import pytest

from morelike.bench import data
from morelike.cli.index import index as index_command
from morelike.encoders.pixels import Pixels
from morelike.exchange import backup
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import upkeep
from morelike.indexing.read import one_file
from morelike.indexing.steps import extras
from morelike.indexing.steps.adding_extras import ExtrasAdder
from morelike.library.library import Library
from morelike.library.status import collection_now
from morelike.media import decoding
from morelike.media.measures import measures_of
from tests import quarters
from tests.quarters import Quarters, draw_scenes, scene
from tests.support import forget_looks, images_of, index, put, until

PICTURES = 8


@pytest.fixture
def scenes(library, folder, monkeypatch):
    encoder = quarters.register(monkeypatch)
    return partial(index, library, draw_scenes(folder, PICTURES - 4), encoder=encoder)


def calls_of(monkeypatch, owner, name):
    made, call = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a: (made.append(a), call(*a))[1])
    return made


def assert_each_has_its_own_looks(library):
    collection = library.collection(1)
    stored = library.stored(collection, "looks")
    measures = dict(zip(stored.rows.tolist(), stored.records["measures"], strict=True))
    assert len(measures) == len(stored.rows)
    for image in images_of(library, collection):
        with collection.file(image.path).open("rb") as file:
            own = measures_of(decoding.decode(file, 500).picture)
        assert np.array_equal(measures[image.row], own), image.path


def test_new_pictures_and_a_new_encoder_get_looks_in_the_same_pass(library, folder, scenes):
    scenes(regions=False), put(folder, "new.png", scene(50, 1))
    shutil.copy(folder / "thing-2.png", folder / "copy.png")
    scenes(), assert_each_has_its_own_looks(library)
    upkeep.change_encoder(library, 1, "pixels"), Indexer(library, 1).run()
    assert_each_has_its_own_looks(library)
    looks = collection_now(library, 1).looks
    on_disk = sum(
        file.stat().st_size for file in library.store_files(library.collection(1), "looks").paths
    )
    assert (looks.state, looks.pictures, looks.bytes) == ("ready", PICTURES + 1, on_disk)


def test_a_file_that_lacks_both_kinds_is_read_once(library, folder, scenes, monkeypatch):
    scenes(regions=False), forget_looks(library, 1)
    put(folder, "has-looks.png", scene(50, 1)), scenes()
    extras.choose_regions(library, 1, True)
    readings = calls_of(monkeypatch, one_file, "read")
    ExtrasAdder(library, 1).run()
    found = collection_now(library, 1)
    assert len(readings) == found.regions.pictures == found.looks.pictures == PICTURES + 1
    assert_each_has_its_own_looks(library)


@pytest.mark.parametrize(("layers", "encodings"), [((0, 0), 0), ((1, 2), PICTURES)])
def test_only_an_encoder_with_layers_is_run_again(library, scenes, monkeypatch, layers, encodings):
    monkeypatch.setattr(Quarters, "layers", layers)
    scenes(regions=False), forget_looks(library, 1)
    calls = calls_of(monkeypatch, Quarters, "encode_fully")
    ExtrasAdder(library, 1).run()
    assert len(calls) == encodings
    assert_each_has_its_own_looks(library)


def test_turning_regions_off_leaves_the_looks_and_what_was_derived_from_them(library, scenes):
    before = library.stored(scenes(), "looks").name
    kept, outdated = (library.home(1) / f"looks-{name}.mean.npy" for name in (before, "old"))
    kept.touch(), outdated.touch()
    assert library.stored(scenes(regions=False), "looks").name == before
    assert kept.exists() and not outdated.exists()


@pytest.mark.parametrize("which", [0, 1])
def test_looks_that_are_cut_short_are_made_again_and_the_regions_stay(library, scenes, which):
    collection = scenes()
    library.store_files(collection, "looks").paths[which].write_bytes(b"x")
    assert library.stored(collection, "looks") is None
    ExtrasAdder(library, 1).run(), assert_each_has_its_own_looks(library)
    assert library.collection(1).stores["regions"] == collection.stores["regions"]


def test_a_restored_collection_has_its_looks(library, scenes, tmp_path):
    scenes(), backup.back_up(library, tmp_path / "backup")
    restored = Library(library.settings.apart(tmp_path / "backup"))
    Indexer(restored, 1).run(), ExtrasAdder(restored, 1).run()
    assert_each_has_its_own_looks(restored)


def test_the_index_command_adds_looks(library, folder, scenes, monkeypatch):
    scenes(encoder=Pixels.name), forget_looks(library, 1)
    if url := library.settings.database_url:
        monkeypatch.setenv("MORELIKE_DATABASE_URL", url.get_secret_value())
    index_command(folder, data_dir=library.settings.data_dir)
    assert_each_has_its_own_looks(library)


def test_a_server_adds_looks_by_itself_and_names_what_it_cannot(library, folder, scenes, request):
    scenes(encoder=Pixels.name), forget_looks(library, 1)
    (folder / "thing-0.png").unlink()
    api = request.getfixturevalue("api")
    until(lambda: api.get("/collections/1")["looks"]["state"] == "incomplete")
    assert api.get("/collections/1")["looks"]["pictures"] == PICTURES - 1
    assert "could not be measured for 1 picture" in api.client.get("/collections/1").text


def test_a_benchmark_s_copy_has_each_picture_s_looks_and_regions(library, folder, scenes, tmp_path):
    def records(library, id, kind):
        stored = library.stored(collection := library.collection(id), kind)
        by_row = dict(zip(stored.rows.tolist(), stored.records, strict=True))
        return {i.path: by_row[i.row].tobytes() for i in images_of(library, collection)}

    scenes(), put(folder, "a-later-one.png", scene(50, 1)), scenes()
    scratch = Library(library.settings.apart(tmp_path / "scratch"))
    source = data.Source(folder, encoder=Quarters.name)
    copy = data.load(library.settings, source, scratch, lambda *which: Indexer(*which).run())
    for kind in ("looks", "regions"):
        assert records(scratch, copy.collection_id, kind) == records(library, 1, kind)
