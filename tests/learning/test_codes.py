"""Kernel columns from one byte for each number."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from morelike.learning.geometry import codes, preparation
from morelike.learning.geometry.cache import Cache
from morelike.learning.geometry.codes import Codes
from morelike.learning.geometry.space import Space, blocks_of, squared_distances
from morelike.learning.geometry.structure import to_unit_length
from morelike.library.tables import Collection
from morelike.library.vectors import generations
from tests.learning.support import blobs

VECTORS, _ = blobs(300, 256)
ROWS = np.arange(len(VECTORS))


def space_on(structure):
    return Space(structure, blocks_of(structure, VECTORS, VECTORS[:0], Cache()), ROWS, Cache())


@pytest.fixture
def structure(tmp_path, monkeypatch):
    """Prepared as a large collection is, in three tiles, and read back from its files."""
    monkeypatch.setattr(preparation, "EXACT_NEIGHBOURS_UP_TO", 100)
    monkeypatch.setattr(preparation, "SAMPLE", 50)
    monkeypatch.setattr(codes, "TILE", 128)
    collection = Collection()
    collection.generation = generations.make(tmp_path, collection, VECTORS, ROWS, lambda _: None)
    return generations.load(tmp_path, collection)


def test_columns_are_near_the_exact_ones_and_the_same_whatever_was_cached(structure):
    cold, warm, exact = map(space_on, (structure, structure, replace(structure, codes=())))
    examples = cold.rows(ROWS[::15])
    together = cold.columns(cold.graph_kernel, examples)
    singly = [warm.column(warm.graph_kernel, row) for row in examples.rows]
    assert np.array_equal(together, singly)
    assert 1e-5 < abs(together - exact.columns(exact.graph_kernel, examples)).max() < 0.003


def test_the_published_methods_keep_their_exact_distances(structure):
    coded, exact = map(space_on, (structure, replace(structure, codes=())))
    assert np.array_equal(coded.column(squared_distances, 5), exact.column(squared_distances, 5))


@pytest.mark.parametrize("count", [1, 5])
def test_the_largest_sums_are_the_same_without_onnx_runtime(monkeypatch, count):
    signs = np.random.default_rng(0).choice([-1, 1], (3, max(codes.DIMENSIONS)))
    directions = to_unit_length(np.float32([*signs, abs(signs[0]), 0 * signs[0]]))
    stored, asked = Codes.of(directions), directions[-count - 1 : -1]
    found = stored.cosines(0, asked)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(codes, "_multiplier", codes._multiplier.__wrapped__)
    assert np.array_equal(stored.cosines(0, asked), found)
    assert found[:, :5] == pytest.approx(asked @ directions.T, abs=1e-5)
