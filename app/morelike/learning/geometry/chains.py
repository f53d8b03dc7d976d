"""Chains of near-duplicates: if A is near B, and B is near C, all three are one chain.

duplicates.py breaks such chains on purpose, since a tile must not hide a different picture. A
training set needs them whole, or B could be learnt and C tested.
"""

from collections.abc import Iterator

import numpy as np
import scipy

from morelike.learning.geometry.neighbours import members_of
from morelike.learning.geometry.space import Space
from morelike.learning.geometry.structure import in_chunks, to_unit_length

_CELLS_SEARCHED = 3


def chains_of(space: Space, rows: np.ndarray, twins: np.ndarray, threshold: float) -> np.ndarray:
    """A number for each row of the space, which the rows of one chain share.

    `twins` has the first near-duplicate of each of the `rows`. Two rows that are near each other
    and have no other near-duplicate are twins already, so only rows that have a twin look further.
    """
    chains = joined(np.arange(len(space)), rows, twins)
    queries = space.live[np.bincount(chains)[chains[space.live]] > 1]
    for some, others in _comparisons(space, queries):
        cosines = space.rows(some).points.unit @ space.rows(others).points.unit.T
        left, right = np.nonzero((cosines >= threshold) & (chains[some, None] != chains[others]))
        if len(left):
            chains = joined(chains, some[left], others[right])
    return chains


def joined(chains: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """New numbers, with the chain of each `left` row joined to that of its `right` row."""
    ends, shape = (chains[left], chains[right]), (len(chains), len(chains))
    links = scipy.sparse.coo_array((np.ones(len(left), bool), ends), shape=shape)
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1][chains]


def _comparisons(space: Space, queries: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pairs of some query rows and the rows to compare them with: those in cells near them."""
    cells, searches = space.structure.cells, []
    outside_cells = space.live[space.live >= (len(cells.homes) if cells else 0)]
    if cells and len(queries):
        centres = to_unit_length(cells.centres.unit)
        likeness = (space.rows(some).points.unit @ centres.T for some in in_chunks(queries))
        nearest = np.concatenate([np.argsort(-each)[:, :_CELLS_SEARCHED] for each in likeness])
        in_cells = space.live[: len(space.live) - len(outside_cells)]
        for members in members_of(cells.homes[in_cells]) if len(in_cells) else []:
            cell = cells.homes[in_cells[members[0]]]
            searches.append((queries[(nearest == cell).any(axis=1)], in_cells[members]))
    for some, others in [*searches, (queries, outside_cells)]:
        if len(some) and len(others):
            yield from ((a, b) for a in in_chunks(some) for b in in_chunks(others))
