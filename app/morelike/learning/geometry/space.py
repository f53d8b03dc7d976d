"""A collection, or a part of one, as the learners see it: its points and the kernels on them.

A Space numbers its rows in its own order; `Structure.rows_of` converts from the vector file's.
A kernel column holds the kernel's value between one example and every row.
"""

import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from morelike.learning.geometry.cache import Cache, Value
from morelike.learning.geometry.structure import (
    CHUNK,
    NEIGHBOURS,
    OWN_SHARE,
    PLAIN_WEIGHT,
    SMOOTH_WEIGHT,
    Points,
    Structure,
    to_unit_length,
)

OUTSIDE = -1  # The row of an example that is not in the collection.
_NEWER_BLOCK_SIZE = 1024
_MOST_NEWER_ROWS_CACHED = 40_000
MOST_ROWS_TO_CACHE_COLUMNS = 150_000
_MOST_CACHED_VALUES = 50_000_000
_ROWS_IN_PROCESSOR_CACHE = 1024
_MANY_COLUMNS, _THREADS = 8, min(os.cpu_count() or 1, 4)
# Columns and rows. Summing in float32 takes a quarter of the time.
_MOST_SUMMED_IN_FLOAT64 = (256, 20_000)

# A kernel or a distance: compares m points with n points, and returns an array of shape (m, n).
Measure = Callable[[Points, Points], np.ndarray]
_Function = TypeVar("_Function", bound=Callable[..., np.ndarray])
_FROM_CODES: set[str] = set()


def from_codes(measure: _Function) -> _Function:
    """Marks a measure that uses the points' cosines, and can bear the rounding of their codes."""
    _FROM_CODES.add(measure.__qualname__)
    return measure


@dataclass(frozen=True)
class Examples:
    points: Points
    rows: np.ndarray  # (m,)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | np.ndarray) -> "Examples":
        return Examples(self.points[which], self.rows[which])

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(self.points + other.points, np.concatenate([self.rows, other.rows]))


@dataclass(frozen=True)
class Block:
    """Rows whose kernel columns are cached together, and stay valid when other blocks change."""

    key: Hashable  # Identifies the block's content among the blocks of one structure.
    size: int
    read: Callable[[slice | np.ndarray], Points]
    coded: Sequence[Points] = ()  # The same rows in tiles, if they have codes.

    @classmethod
    def of(cls, key: Hashable, points: Points) -> "Block":
        return cls(key, len(points), points.__getitem__)

    def columns(self, measure: Measure, points: Points) -> list[np.ndarray]:
        """One for each point. Its rounding never depends on the others, nor so on the cache."""
        found = [np.empty(self.size, np.float32) for _ in range(len(points))]
        if self.coded and measure.__qualname__ in _FROM_CODES:
            starts = np.cumsum([0, *map(len, self.coded)]).tolist()

            def fill(tile: Points, start: int) -> None:
                for column, part in zip(found, measure(tile, points).T, strict=True):
                    column[start : start + len(tile)] = part

            # After a restart or an import, all of a model's columns are needed at once.
            with ThreadPoolExecutor(_THREADS) as pool:
                each: Callable[..., Iterator[None]] = (
                    pool.map if len(points) >= _MANY_COLUMNS else map
                )
                list(each(fill, self.coded, starts))
            return found
        # Floats are compared singly, with a chunk while that chunk is in the processor's cache.
        singly = [points[index : index + 1] for index in range(len(points))]
        for start in range(0, self.size, _ROWS_IN_PROCESSOR_CACHE):
            chunk = self.read(rows := slice(start, start + _ROWS_IN_PROCESSOR_CACHE))
            for column, point in zip(found, singly, strict=True):
                column[rows] = measure(chunk, point).T
        return found


def squared_distances(a: Points, b: Points) -> np.ndarray:
    """‖x − z‖² / b between the raw vectors, where b is the collection's mean squared distance."""
    left, right = a.radius[:, None], b.radius[None, :]
    return np.maximum(left**2 + right**2 - 2 * left * right * (a.unit @ b.unit.T), 0)


def blocks_of(
    structure: Structure, vectors: np.ndarray, smooth: np.ndarray, cache: Cache
) -> list[Block]:
    """One block of the prepared points, then blocks of the vectors added since preparation.

    `smooth` has the smoothed directions of the first of those. The others are not smoothed.
    """
    prepared = len(structure.points)
    first = prepared + len(smooth)

    def read(start: int, stop: int, which: slice | np.ndarray) -> Points:
        if len(vectors) - first > _MOST_NEWER_ROWS_CACHED:
            return structure.plain_points(vectors[start:stop][which])
        key = ("points", start, stop)
        return cache.get(key, lambda: structure.plain_points(vectors[start:stop]))[which]

    blocks = [replace(Block.of("prepared", structure.points), coded=structure.coded_points())]
    if len(smooth):
        added = replace(structure.plain_points(vectors[prepared:first]), smooth=smooth)
        blocks.append(Block.of(("added", first), added))
    for start in range(first, len(vectors), _NEWER_BLOCK_SIZE):
        stop = min(start + _NEWER_BLOCK_SIZE, len(vectors))
        blocks.append(Block(("newer", start, stop), stop - start, partial(read, start, stop)))
    return blocks


class Space:
    def __init__(
        self,
        structure: Structure,
        blocks: Sequence[Block],
        live: np.ndarray,
        cache: Cache,
        typical: np.ndarray | None = None,
    ) -> None:
        """`live` lists the rows of present pictures, and `typical` is an unbiased sample of them.

        All the spaces of one structure can share a cache.
        """
        self.structure, self.blocks, self.live, self.cache = structure, blocks, live, cache
        self.typical = live if typical is None else typical
        self._starts = np.cumsum([0, *(block.size for block in blocks)])
        self._key: Hashable = object()

    def __len__(self) -> int:
        return int(self._starts[-1])

    def extended(self, blocks: Sequence[Block]) -> "Space":
        """With further rows, which are not live."""
        more = Space(self.structure, [*self.blocks, *blocks], self.live, self.cache, self.typical)
        more._key = (self._key, *(block.key for block in blocks))
        return more

    def rows(self, rows: np.ndarray) -> Examples:
        shape = (len(rows), self.structure.dimensions)
        unit, smooth = np.empty(shape, np.float32), np.empty(shape, np.float32)
        radius = np.empty(len(rows), np.float32)
        owners = np.searchsorted(self._starts, rows, side="right") - 1
        for owner in np.unique(owners):
            here = owners == owner
            found = self.blocks[owner].read(rows[here] - self._starts[owner])
            if here.all():
                return Examples(found, rows)
            unit[here], smooth[here], radius[here] = found.unit, found.smooth, found.radius
        return Examples(Points(unit, smooth, radius), rows)

    def place(self, vectors: np.ndarray) -> Examples:
        """Make examples from vectors that are not in the collection, such as those of uploads."""
        return Examples(place(self.structure, vectors, self.cache), np.full(len(vectors), OUTSIDE))

    @from_codes
    def graph_kernel(self, a: Points, b: Points) -> np.ndarray:
        """exp(−‖x − z‖² / b) between the features [0.8 X, 0.6 Z]."""
        return self._kernel(a, b, PLAIN_WEIGHT**2, SMOOTH_WEIGHT**2)

    @from_codes
    def cluster_kernel(self, a: Points, b: Points) -> np.ndarray:
        """The same with more weight on Z, so that an answer carries further within its cluster."""
        return self._kernel(a, b, 0.4, 0.6)

    def each_row(self, function: Callable[[Points], np.ndarray]) -> np.ndarray:
        return np.concatenate([function(block.read(slice(None))) for block in self.blocks])

    def column(self, measure: Measure, row: int) -> np.ndarray:
        return self.columns(measure, self.rows(np.array([row])))[0]

    def columns(
        self, measure: Measure, examples: Examples, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """Compare each example with every row, giving shape (m, n), or only with `rows`."""
        if not self._can_cache_columns(examples):
            parts = [measure(examples.points, points) for points in self._chunks(rows)]
            return np.concatenate(parts, axis=1)
        found = np.empty((len(examples), len(self if rows is None else rows)), np.float32)
        for index, column in enumerate(self._cached_columns(measure, examples)):
            found[index] = column if rows is None else column.take(rows)
        return found

    def columns_in_chunks(
        self, measure: Measure, examples: Examples
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Some rows at a time, and their part of the columns. Memory stays bounded."""
        can_cache = self._can_cache_columns(examples)
        cached = list(self._cached_columns(measure, examples)) if can_cache else None
        for block, first in zip(self.blocks, self._starts.tolist(), strict=False):
            for start in range(0, block.size, CHUNK):
                low, high = first + start, first + min(start + CHUNK, block.size)
                if cached is None:
                    found = measure(examples.points, block.read(slice(start, start + CHUNK)))
                else:
                    found = np.array([column[low:high] for column in cached], np.float32)
                yield np.arange(low, high), found.reshape(len(examples), high - low)

    def weighted_sum(
        self,
        measure: Measure,
        examples: Examples,
        weights: np.ndarray,
        then: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> np.ndarray:
        """For every row, Σ over the examples of weight · then(measure). Memory stays bounded."""
        if not self._can_cache_columns(examples):
            parts = [weights @ then(measure(examples.points, p)) for p in self._chunks(None)]
            return np.concatenate(parts)
        is_small = np.less_equal((len(weights), len(self)), _MOST_SUMMED_IN_FLOAT64).all()
        total = np.zeros(len(self), float if is_small else np.float32)
        columns = self._cached_columns(measure, examples)
        for weight, column in zip(weights.astype(total.dtype), columns, strict=True):
            total += weight * then(column)
        return total.astype(float, copy=False)

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Cache a value that is valid only for this space, though other spaces share the cache."""
        return self.cache.get((self._key, key), compute)

    def cache_ahead(self, key: Hashable, compute: Callable[[], Value]) -> None:
        self.cache.get_ahead((self._key, key), compute)

    def _kernel(self, a: Points, b: Points, plain_share: float, smooth_share: float) -> np.ndarray:
        exponent = plain_share * a.cosines(b)
        exponent += smooth_share * a.smooth_cosines(b)
        exponent -= 1
        exponent /= self.structure.width / 2
        return np.exp(exponent, out=exponent)

    def _can_cache_columns(self, examples: Examples) -> bool:
        rows = len(self)
        return rows <= MOST_ROWS_TO_CACHE_COLUMNS and rows * len(examples) <= _MOST_CACHED_VALUES

    def _chunks(self, rows: np.ndarray | None) -> Iterator[Points]:
        if rows is not None:
            for start in range(0, len(rows), CHUNK):
                yield self.rows(rows[start : start + CHUNK]).points
            return
        for block in self.blocks:
            for start in range(0, block.size, CHUNK):
                yield block.read(slice(start, start + CHUNK))

    def _cached_columns(self, measure: Measure, examples: Examples) -> Iterator[np.ndarray]:
        points = examples.points
        names = [
            (measure.__name__, hash(unit.tobytes() + smooth.tobytes()), float(radius))
            for unit, smooth, radius in zip(points.unit, points.smooth, points.radius, strict=True)
        ]
        by_block = []
        for block in self.blocks:
            parts = [self.cache.recall((block.key, name)) for name in names]
            if missing := [index for index, part in enumerate(parts) if part is None]:
                fresh = block.columns(measure, points[np.array(missing)])
                for index, part in zip(missing, fresh, strict=True):
                    self.cache.remember((block.key, names[index]), part)
                    parts[index] = part
            by_block.append(parts)
        for parts in map(list, zip(*by_block, strict=True)):
            yield parts[0] if len(parts) == 1 else np.concatenate(parts)


def place(structure: Structure, vectors: np.ndarray, cache: Cache) -> Points:
    """Make points for outside vectors, each smoothed with its nearest neighbours in the graph."""
    points = structure.plain_points(vectors)
    smooth = points.unit.copy()
    for index, unit in enumerate(points.unit if len(structure.twins) else []):
        key = ("placed", hash(unit.tobytes()))
        smooth[index] = cache.get(key, partial(_smoothed, structure, unit))
    return Points(points.unit, to_unit_length(smooth), points.radius)


def _smoothed(structure: Structure, unit: np.ndarray) -> np.ndarray:
    rows, cosines = structure.cosines_around(unit)
    nearest = structure.points.smooth[rows[np.argsort(-cosines)[:NEIGHBOURS]]]
    if cosines.max() > 0.9999:  # The vector is a copy of its nearest neighbour.
        return nearest[0].copy()
    return OWN_SHARE * unit + (1 - OWN_SHARE) * nearest.mean(axis=0)


def likeness_to_words(space: Space, words: np.ndarray) -> Callable[[Points], np.ndarray]:
    """Similarity to the words, in standard deviations above the collection's mean."""
    spread = max(float((space.structure.landmarks @ words).std()), 1e-6)
    direction = space.structure.direction(words)
    return lambda points: points.radius * (points.unit @ direction) / spread
