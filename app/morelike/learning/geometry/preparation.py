"""Computes a collection's Structure, in time that is roughly linear in the collection's size.

Smoothing over the graph follows Zhou et al., "Learning with local and global consistency", 2003,
applied to the vectors and not to labels.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy

from morelike.learning.geometry import codes, duplicates, neighbours
from morelike.learning.geometry.space import MOST_ROWS_TO_CACHE_COLUMNS
from morelike.learning.geometry.structure import (
    CHUNK,
    NEIGHBOURS,
    OWN_SHARE,
    Cells,
    Points,
    Structure,
    feature_width,
    in_chunks,
    sample_of,
    summarise,
    to_unit_length,
)

EXACT_NEIGHBOURS_UP_TO = 20_000
SAMPLE = 8192
_SMOOTHING_STEPS = 15
_COLUMNS_AT_ONCE = 48

# Creates a float32 array from a name and a shape. A memory-mapped one keeps memory use low.
Allocate = Callable[[str, tuple[int, ...]], np.ndarray]


def prepare(
    vectors: np.ndarray,
    live: np.ndarray,
    allocate: Allocate = lambda _, shape: np.empty(shape, np.float32),
    report: Callable[[float], None] = lambda share: None,
    twin_threshold: float = duplicates.DEFAULT_THRESHOLD,
) -> Structure:
    """Compute the structure of `vectors`, shape (n, d). Only the `live` rows influence it."""
    plain, size = summarise(vectors, live), len(live)
    order, homes, starts = live, None, None
    if size > EXACT_NEIGHBOURS_UP_TO:
        homes = neighbours.cluster(live, lambda rows: plain.plain_points(vectors[rows]).unit)
        in_sample = np.isin(live, sample_of(live, SAMPLE))
        arranged = np.argsort(np.where(in_sample, -1, homes), kind="stable")
        counts = np.bincount(homes[~in_sample], minlength=homes.max() + 1)
        order, homes, starts = live[arranged], homes[arranged], np.cumsum([SAMPLE, *counts])
    order = np.concatenate([order, np.setdiff1d(np.arange(len(vectors)), live)])
    report(0.15)

    shape = (len(vectors), plain.dimensions)
    unit, smooth = allocate("unit", shape), allocate("smooth", shape)
    radius = np.empty(len(vectors), np.float32)
    for start in range(0, len(order), CHUNK):
        part = slice(start, start + CHUNK)
        found = plain.plain_points(vectors[order[part]])
        unit[part], radius[part] = found.unit, found.radius
    smooth[size:] = unit[size:]
    points = Points(unit, smooth, radius)

    # In a tiny collection, ten neighbours would join everything to everything.
    count = min(NEIGHBOURS, size // 5)
    cosines, nearest = neighbours.nearest(
        unit[:size], homes, max(count, 1) + 1, lambda share: report(0.2 + 0.4 * share)
    )
    links = _adjacency(nearest[:, : count + 1])
    _smooth(points[:size], links, lambda share: report(0.6 + 0.4 * share))
    twin_threshold, cells = duplicates.threshold_in(plain, twin_threshold), None
    if homes is not None and starts is not None:
        cells = Cells(starts, _centres(points, homes), homes)
    return replace(
        plain,
        width=feature_width(points[:size]),
        points=points,
        places=np.argsort(order),
        twins=duplicates.twins_of(unit, cosines, nearest, twin_threshold),
        cells=cells,
        codes=_codes(points) if cells else (),
    )


def _codes(points: Points) -> tuple[codes.Codes, ...]:
    """Only the columns that are cached are made from them."""
    size, dimensions = points.unit.shape
    if size > MOST_ROWS_TO_CACHE_COLUMNS or dimensions not in codes.DIMENSIONS:
        return ()
    return codes.Codes.of(points.unit), codes.Codes.of(points.smooth)


def _adjacency(nearest: np.ndarray) -> "scipy.sparse.csr_array":
    sources = np.broadcast_to(np.arange(len(nearest), dtype=np.int32)[:, None], nearest.shape)
    real = (nearest >= 0) & (nearest != sources)  # faiss pads short results with −1.
    ones = np.ones(real.sum(), np.float32)
    return scipy.sparse.csr_array((ones, (sources[real], nearest[real])), shape=(len(nearest),) * 2)


def _smooth(
    points: Points, links: "scipy.sparse.csr_array", report: Callable[[float], None]
) -> None:
    # Mutual neighbours get an edge of weight 1, and one-way neighbours an edge of weight 0.1.
    weights = 0.8 * links.multiply(links.T) + 0.1 * (links + links.T)
    normaliser = scipy.sparse.diags_array(1 / np.sqrt(np.maximum(weights.sum(axis=1), 1e-6)))
    spread = ((1 - OWN_SHARE) * normaliser @ weights @ normaliser).astype(np.float32).tocsr()
    dimensions = points.unit.shape[1]
    for start in range(0, dimensions, _COLUMNS_AT_ONCE):  # Columns do not affect each other.
        columns = slice(start, start + _COLUMNS_AT_ONCE)
        smooth = np.ascontiguousarray(points.unit[:, columns])
        own = OWN_SHARE * smooth
        for _ in range(_SMOOTHING_STEPS):
            smooth = spread @ smooth
            smooth += own
        points.smooth[:, columns] = smooth
        report(start / dimensions)
    for rows in in_chunks(np.arange(len(points))):
        points.smooth[rows] = to_unit_length(points.smooth[rows])


def _centres(points: Points, homes: np.ndarray) -> Points:
    # The means are not normalised, so that a centre's linear score is its cell's mean score.
    cells = (points[members] for members in neighbours.members_of(homes))
    means = [[part.mean(axis=0) for part in vars(cell).values()] for cell in cells]
    return Points(*map(np.array, zip(*means, strict=True)))
