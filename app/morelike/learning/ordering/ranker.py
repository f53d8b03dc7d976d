"""The inputs and outputs of an attribute's learners and selectors."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

import numpy as np

from morelike.learning.geometry.space import Examples, Space
from morelike.learning.ordering.judgements import Judgements

NO_ROWS = np.zeros(0, int)


@dataclass(frozen=True)
class Ranker:
    """r(x) = weights · features(x)."""

    features: Callable[[Examples], np.ndarray]
    weights: np.ndarray  # (d,)
    scores: np.ndarray  # (n,), of every row

    @property
    def nbytes(self) -> int:
        return self.weights.nbytes + self.scores.nbytes


# The last argument is an earlier fit to start from. It saves time, and never changes the result.
Learner = Callable[[Space, Judgements, Ranker | None], Ranker]


def fit(learner: Learner, space: Space, judgements: Judgements, owner: Hashable = None) -> Ranker:
    """Fit a ranker, or reuse a cached one. A new fit starts from the `owner`'s previous fit."""
    latest_key = (learner, "latest", owner)
    ranker = space.cached(
        (learner, judgements.key),
        lambda: learner(space, judgements, space.cache.recall(latest_key)),
    )
    space.cache.remember(latest_key, ranker)
    return ranker


@dataclass(frozen=True)
class Round:
    """Everything that a selector needs to choose one batch of questions."""

    space: Space
    judgements: Judgements
    ranker: Ranker
    pool: np.ndarray  # The rows to be ordered.
    graded: np.ndarray  # Rows that have been offered for a grade, skips included.
    compared: np.ndarray  # (c, 2) pairs that have been asked, skips included.
    backup: np.ndarray  # Rows that DEGAL has set aside to keep the levels balanced.
    batch_size: int
    seed: int

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, len(self.judgements)])

    def features(self, rows: np.ndarray) -> np.ndarray:
        return self.ranker.features(self.space.rows(rows))

    def ungraded(self) -> np.ndarray:
        return self.pool[~np.isin(self.pool, self.graded)]

    def is_open(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Which pairs are two different rows that have not been asked yet. Arguments broadcast."""
        asked = self.compared.min(axis=1) * len(self.space) + self.compared.max(axis=1)
        return (a != b) & ~np.isin(np.minimum(a, b) * len(self.space) + np.maximum(a, b), asked)


@dataclass(frozen=True)
class Picks:
    rows: np.ndarray  # (k,) pictures or (k, 2) pairs, the most useful first
    set_aside: np.ndarray = field(default_factory=lambda: NO_ROWS)


@dataclass(frozen=True)
class Selector:
    """Each function returns `batch_size` unasked questions, or all that are left."""

    pictures: Callable[[Round], Picks]
    pairs: Callable[[Round], Picks]


def sample(random: np.random.Generator, rows: np.ndarray, most: int) -> np.ndarray:
    return random.choice(rows, min(most, len(rows)), replace=False)
