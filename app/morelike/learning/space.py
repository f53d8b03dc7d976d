"""A collection as the learners see it: rows, kernels, and a bounded cache of their columns."""

import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from cachetools import LRUCache

from morelike.learning.structure import (
    NEIGHBOURS,
    OWN_SHARE,
    PLAIN_WEIGHT,
    SMOOTH_WEIGHT,
    Points,
    Structure,
    to_unit_length,
)

OUTSIDE = -1  # The row of an example that is not in the collection.
_CACHE_BYTES = 256 * 2**20
_ENTRY_BYTES = 4096  # For its key, so that tiny values cannot pile up without end.

# Compares a points with b points, and gives an array of shape (a, b).
Measure = Callable[[Points, Points], np.ndarray]


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


_Value = TypeVar("_Value", bound=_Sized)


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


def squared_distances(a: Points, b: Points) -> np.ndarray:
    """‖x − z‖² / b between the raw vectors, where b is its mean over the collection."""
    left, right = a.radius[:, None], b.radius[None, :]
    return np.maximum(left**2 + right**2 - 2 * left * right * (a.unit @ b.unit.T), 0)


class Space:
    def __init__(self, structure: Structure, vectors: np.ndarray, live: np.ndarray) -> None:
        """`vectors` has shape (n, d). `live` lists the rows that belong to a present picture."""
        self.structure = structure
        self.live = live
        self._prepared = structure.points
        self._newer = structure.plain_points(vectors[len(self._prepared) :])
        self._cache: LRUCache[Hashable, _Sized] = LRUCache(
            _CACHE_BYTES, lambda value: value.nbytes + _ENTRY_BYTES
        )
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._prepared) + len(self._newer)

    def rows(self, rows: np.ndarray) -> Examples:
        newer = rows >= len(self._prepared)
        points = self._prepared[rows[~newer]] + self._newer[rows[newer] - len(self._prepared)]
        return Examples(points[np.argsort(np.argsort(newer, kind="stable"))], rows)

    def place(self, vectors: np.ndarray) -> Examples:
        """Examples from outside the collection. Each takes its Z from its nearest rows."""
        points = self.structure.plain_points(vectors)
        smooth = points.unit.copy()
        known = self.live[self.live < len(self._prepared)]
        for index, unit in enumerate(points.unit if len(known) else []):
            cosines = (self._prepared.unit @ unit)[known]
            nearest = self._prepared.smooth[known[np.argsort(-cosines)[:NEIGHBOURS]]]
            is_a_copy = cosines.max() > 0.9999
            mixed = OWN_SHARE * unit + (1 - OWN_SHARE) * nearest.mean(axis=0)
            smooth[index] = nearest[0] if is_a_copy else mixed
        placed = Points(points.unit, to_unit_length(smooth), points.radius)
        return Examples(placed, np.full(len(vectors), OUTSIDE))

    def graph_kernel(self, a: Points, b: Points) -> np.ndarray:
        """exp(−‖x − z‖² / b) between the features [0.8 X, 0.6 Z]."""
        plain, smooth = a.unit @ b.unit.T, a.smooth @ b.smooth.T
        cosine = PLAIN_WEIGHT**2 * plain + SMOOTH_WEIGHT**2 * smooth
        return np.exp((2 * cosine - 2) / self.structure.width)

    def each_row(self, function: Callable[[Points], np.ndarray]) -> np.ndarray:
        return np.concatenate([function(self._prepared), function(self._newer)])

    def columns(self, measure: Measure, examples: Examples) -> Iterator[np.ndarray]:
        """Each example against every row, shape (n,).

        One at a time, so that rounding never depends on what was in the cache.
        """
        for index, row in enumerate(examples.rows.tolist()):
            point = examples.points[index : index + 1]

            def column(point: Points = point) -> np.ndarray:
                return self.each_row(lambda block: measure(block, point)[:, 0])

            key = point.coordinates.tobytes() if row == OUTSIDE else row
            yield self.cached((measure.__name__, key), column)

    def cached(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        value = self.recall(key)
        if value is None:
            value = compute()
            self.remember(key, value)
        return value

    def recall(self, key: Hashable) -> Any:
        with self._lock:
            return self._cache.get(key)

    def remember(self, key: Hashable, value: _Sized) -> None:
        if value.nbytes + _ENTRY_BYTES <= _CACHE_BYTES:
            with self._lock:
                self._cache[key] = value
