"""A large collection's steps, at a size that a test can afford."""

import numpy as np
import pytest

from morelike.learning.geometry import neighbours, preparation
from morelike.library.vectors import working_set
from tests.support import average_precision, ids, import_array

SIZE, CLASSES = 6000, 30


@pytest.fixture
def large(library, monkeypatch):
    monkeypatch.setattr(neighbours, "CELL_SIZE", 50)
    monkeypatch.setattr(preparation, "EXACT_NEIGHBOURS_UP_TO", 1000)
    monkeypatch.setattr(preparation, "SAMPLE", 500)
    for name, value in {
        "EXACT_UP_TO": 1000,
        "CELLS": 8,
        "HOME_CELLS": 3,
        "SCORED_WHOLE": 100,
    }.items():
        monkeypatch.setattr(working_set, name, value)
    random = np.random.default_rng(0)
    centres = random.normal(size=(CLASSES, 24))
    return import_array(
        library, centres[np.arange(SIZE) % CLASSES] + 0.7 * random.normal(size=(SIZE, 24))
    )


def kind(image):
    return int(image["path"]) % CLASSES


def test_a_rare_concept_is_found_and_paging_lists_every_picture_once(api, large):
    session = api.start(large, 1)
    for _ in range(3):
        api.answer_batch(session, lambda image: kind(image) == 0)
    first, exact = api.get(f"{session}/results"), api.get(f"{session}/results", exact=True)
    assert (first["matches_exact"], exact["matches_exact"]) == (False, True)
    assert first["matches"] == pytest.approx(exact["matches"], rel=0.25)
    paged = [
        i
        for at in range(0, SIZE, 1000)
        for i in api.get(f"{session}/results", limit=1000, offset=at)["items"]
    ]
    assert sorted(ids(paged)) == list(range(1, SIZE + 1))
    assert average_precision([kind(image) == 0 for image in paged]) > 0.95


def test_the_export_of_a_common_concept_is_complete(api, large):
    session = api.start(large, 1)
    api.label(session, {i["id"]: kind(i) % 3 == 0 for i in api.images(large)[:300]})
    rows = api.table(session)
    assert len(rows) == api.get(f"{session}/results", exact=True)["matches"]
    assert sum(kind(row) % 3 == 0 for row in rows) > 0.95 * SIZE / 3


def test_an_attributes_top_is_nearly_that_of_exact_scoring(api, large):
    attribute = api.attribute(large)
    for _ in range(6):
        api.answer_pairs(attribute, kind)
    top = {image["path"] for image in api.get(f"{attribute}/ranking", limit=50)["items"]}
    assert len(top & {row["path"] for row in api.table(attribute)[:50]}) >= 40
