from types import SimpleNamespace

import numpy as np
import pytest

from morelike.bench import data
from morelike.encoders.base import Encoding
from morelike.encoders.siglip2 import Siglip2
from morelike.errors import UserError
from morelike.indexing.indexer import Indexer
from morelike.indexing.steps.adding_extras import ExtrasAdder
from morelike.indexing.steps.extras import choose_regions
from morelike.learning.geometry import preparation
from morelike.learning.geometry.space import likeness_to_words
from morelike.library.library import Library
from morelike.library.vectors import region_records, working_set
from tests import quarters
from tests.quarters import QUARTERS, draw_scenes, opened, scene
from tests.support import images_of, index, put

RED = np.float32([1, 0, 0])
THINGS = [f"thing-{quarter}.png" for quarter in range(4)]


@pytest.fixture
def encoder(monkeypatch):
    return quarters.register(monkeypatch)


def ids_by_path(library, id=1):
    return {image.path: image.id for image in images_of(library, SimpleNamespace(id=id))}


def best(library, catalog, scores, id=1):
    ids = ids_by_path(library, id)
    return sorted(sorted(ids, key=lambda path: -scores[catalog.rows_of([ids[path]])[0]])[:4])


def as_a_whole(catalog):
    return catalog.space.each_row(likeness_to_words(catalog.space, RED))


def test_a_record_keeps_dot_products_in_four_bits_a_number():
    random = np.random.default_rng(0)
    vectors, query = random.normal(size=(30, 17, 768)), random.normal(size=768)
    packed = b"".join(region_records.pack(Siglip2, Encoding(each[0], each[1:])) for each in vectors)
    records = np.frombuffer(packed, region_records.record_type(Siglip2))
    found = region_records.products(records, np.arange(30), query)
    true = (vectors[:, 1:] - vectors[:, :1]) @ query
    assert len(packed) == 30 * 6208 and (found - true).std() < 0.12 * true.std()
    assert np.allclose(region_records.unpack(records[7], 768) @ query, found[7], atol=0.3)
    assert np.array_equal(region_records.products(records, np.array([21]), query)[0], found[21])


def test_regions_find_small_things_and_say_where_they_lie(library, folder, encoder):
    catalog, regions = opened(library, index(library, draw_scenes(folder), encoder=encoder).id)
    assert best(library, catalog, as_a_whole(catalog)) != THINGS
    assert best(library, catalog, regions.likeness(catalog, RED)) == THINGS
    ids = ids_by_path(library)
    assert [regions.locate(catalog, ids[path], RED) for path in THINGS] == QUARTERS
    assert regions.locate(catalog, 999, RED) is None


def test_a_box_round_a_thing_finds_it_in_other_places(library, folder, encoder):
    catalog, regions = opened(library, index(library, draw_scenes(folder), encoder=encoder).id)
    id, mean = ids_by_path(library)["thing-1.png"], catalog.space.structure.mean
    on_it, beside_it = (
        regions.likeness(catalog, (regions.part(catalog, id, box) - mean).astype(np.float32))
        for box in [(0.6, 0.1, 0.9, 0.4), (0.1, 0.6, 0.4, 0.9)]
    )
    assert best(library, catalog, on_it) == THINGS != best(library, catalog, beside_it)
    with pytest.raises(UserError, match="empty"):
        regions.part(catalog, id, (0.2, 0.2, 0.2, 0.9))


def test_pictures_with_and_without_regions_are_ranked_alike(library, folder, encoder, monkeypatch):
    for seed in range(120):
        put(folder, f"{seed:03}.png", scene(seed, seed % 4 if seed % 3 else None))
    index(library, folder, encoder=encoder, regions=False)
    choose_regions(library, 1, True)
    for seed in range(0, 120, 2):
        (folder / f"{seed:03}.png").unlink()
    ExtrasAdder(library, 1).run()
    catalog, regions = opened(library, 1)
    scores = regions.likeness(catalog, RED)[catalog.rows]
    without, having = scores[0::2], scores[1::2]
    wholes = as_a_whole(catalog)[catalog.rows]
    assert np.array_equal(without, wholes[0::2]) and not np.allclose(having, wholes[1::2], atol=0.5)
    assert abs(having.mean() - without.mean()) < 0.3
    assert having.std() == pytest.approx(without.std(), rel=0.15)


def test_a_working_set_gives_each_picture_its_likeness_in_the_whole_collection(
    library, folder, encoder, monkeypatch
):
    monkeypatch.setattr(preparation, "EXACT_NEIGHBOURS_UP_TO", 10)
    monkeypatch.setattr(preparation, "SAMPLE", 8)
    for name, value in {"EXACT_UP_TO": 10, "SCORED_WHOLE": 5, "CELLS": 0}.items():
        monkeypatch.setattr(working_set, name, value)
    whole, regions = opened(library, index(library, draw_scenes(folder), encoder=encoder).id)
    needed = [ids_by_path(library)[path] for path in THINGS]
    part = working_set.narrow(whole, needed, [], lambda probe: regions.likeness(probe, RED))
    in_part = regions.likeness(part, RED)[part.rows]
    assert len(part.ids) <= 12
    assert np.allclose(in_part, regions.likeness(whole, RED)[whole.rows_of(part.ids)], atol=1e-5)


def test_a_picture_that_is_added_later_is_scored_by_its_own_regions(library, folder, encoder):
    catalog, regions = opened(library, index(library, draw_scenes(folder), encoder=encoder).id)
    regions.likeness(catalog, RED)
    (folder / "thing-0.png").unlink(), put(folder, "thing-4.png", scene(1004, 2))
    catalog, later = opened(library, index(library, folder, encoder=encoder).id)
    assert later.key != regions.key
    assert best(library, catalog, later.likeness(catalog, RED)) == [*THINGS[1:], "thing-4.png"]


@pytest.mark.parametrize("wanted", [True, False])
def test_a_benchmarks_copy_has_the_regions_or_says_that_it_has_none(
    library, folder, tmp_path, encoder, wanted
):
    index(library, draw_scenes(folder), encoder=encoder)
    settings = library.settings.model_copy(update={"regions": wanted})
    scratch, source = (
        Library(settings.apart(tmp_path / "scratch")),
        data.Source(folder, None, encoder),
    )
    copy = data.load(settings, source, scratch, lambda *both: Indexer(*both).run())
    catalog, regions = opened(scratch, copy.collection_id)
    assert ("no regions" in copy.name) == (regions is None) == (not wanted)
    if wanted:
        assert best(scratch, catalog, regions.likeness(catalog, RED), copy.collection_id) == THINGS
