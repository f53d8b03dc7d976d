"""The answers about an attribute, and the pairs that they imply."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from morelike.learning.geometry.space import Space
from morelike.learning.geometry.structure import Points
from morelike.learning.ordering.looks import Looks

_MOST_GRADED_PAIRS = 500_000
_PAIRS_AT_ONCE = 4096


@dataclass(frozen=True)
class Judgements:
    """m answers, oldest first, without skips. A grade is stored with the same row twice."""

    rows: np.ndarray  # (m, 2)
    values: np.ndarray  # (m,): +1 if the first row is more, −1 if less, 0 if the same; or a level
    shares: np.ndarray  # (m,): the answer's weight, 1 / the number of answers to its question
    hint: np.ndarray | None = None  # (d,): the vector of the words for "more", minus "less"
    is_name: bool = False  # The hint is only the order's name, which may say nothing.
    looks: Looks | None = None  # Of the rows of the space that the answers are about.

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | np.ndarray) -> "Judgements":
        return replace(
            self, rows=self.rows[which], values=self.values[which], shares=self.shares[which]
        )

    def first(self, count: int) -> "Judgements":
        """With the shares that they had then, so that no later answer changes their key."""
        earlier = self[:count]
        _, which, votes = np.unique(earlier.rows, axis=0, return_inverse=True, return_counts=True)
        return replace(earlier, shares=1 / votes[which])

    @property
    def is_grade(self) -> np.ndarray:
        return self.rows[:, 0] == self.rows[:, 1]

    @property
    def has_order(self) -> bool:
        """Whether any picture is known to be more than another."""
        grades = self.is_grade
        return bool(self.values[~grades].any()) or len(np.unique(self.values[grades])) > 1

    @property
    def key(self) -> Hashable:
        parts = (self.rows, self.values, self.shares, self.hint)
        arrays = (None if part is None else part.tobytes() for part in parts)
        return *arrays, self.is_name, self.looks and self.looks.key

    def levels(self) -> tuple[np.ndarray, np.ndarray]:
        """The graded rows, and each one's mean level."""
        grades = self[self.is_grade]
        rows, which = np.unique(grades.rows[:, 0], return_inverse=True)
        return rows, np.round(np.bincount(which, grades.values) / np.bincount(which), 9)


@dataclass(frozen=True)
class Pairs:
    """p pairs among k labelled rows, held as indices so that no (p, d) array is needed."""

    rows: np.ndarray  # (k,)
    first: np.ndarray  # (p,) indices into `rows`
    second: np.ndarray  # (p,)
    signs: np.ndarray  # (p,): +1 if the first is more, −1 if less, 0 if the same
    weights: np.ndarray  # (p,)
    from_grades: np.ndarray  # (p,), bool

    def __len__(self) -> int:
        return len(self.signs)

    def __getitem__(self, which: np.ndarray) -> "Pairs":
        parts = (self.first, self.second, self.signs, self.weights, self.from_grades)
        return Pairs(self.rows, *(part[which] for part in parts))

    def differences(self, scores: np.ndarray) -> np.ndarray:
        return scores[self.first] - scores[self.second]

    def points(self, space: Space) -> Points:
        return space.rows(self.rows).points

    def lengths(self, features: np.ndarray) -> np.ndarray:
        """The length of each pair's difference, given `features` of shape (k, d)."""
        own = np.square(features).sum(axis=1)
        squares = own[self.first] + own[self.second]
        for start in range(0, len(self), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            a, in_a = np.unique(self.first[part], return_inverse=True)
            b, in_b = np.unique(self.second[part], return_inverse=True)
            squares[part] -= 2 * (features[a] @ features[b].T)[in_a, in_b]
        return np.sqrt(np.maximum(squares, 0))


def pairs_of(judgements: Judgements) -> Pairs:
    """Make a pair from each comparison, and one from every two graded pictures."""
    rows = np.unique(judgements.rows)
    compared = judgements[~judgements.is_grade]
    graded, levels = judgements.levels()
    a, b, weight = _graded_pairs(len(graded))
    return Pairs(
        rows,
        first=np.searchsorted(rows, np.concatenate([compared.rows[:, 0], graded[a]])),
        second=np.searchsorted(rows, np.concatenate([compared.rows[:, 1], graded[b]])),
        signs=np.concatenate([compared.values, np.sign(levels[a] - levels[b])]),
        weights=np.concatenate([compared.shares, np.full(len(a), weight)]),
        from_grades=np.arange(len(compared) + len(a)) >= len(compared),
    )


def _graded_pairs(number: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Return both ends of every pair among `number` pictures, and the weight of a pair.

    Past 1,000 pictures, only pairs within random groups are used, weighted up to compensate.
    """
    groups = max(1, -(-(number**2) // (2 * _MOST_GRADED_PAIRS)))
    shuffled = np.random.default_rng(0).permutation(number)
    pairs = [
        group[np.array(np.triu_indices(len(group), 1))]
        for group in np.array_split(shuffled, groups)
    ]
    a, b = np.concatenate(pairs, axis=1)
    return a, b, float(groups)
