"""The inputs and outputs of a classifier's learner and selectors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry.space import Examples, Space


@dataclass(frozen=True)
class Labels:
    """The answers, oldest first. Classes count from 0, and class k is "none of these"."""

    count: int  # k
    words: np.ndarray | None  # (k, d), a vector for each class's words
    rows: np.ndarray  # (m,)
    classes: np.ndarray  # (m,), from 0 to k

    @property
    def answers(self) -> np.ndarray:
        """How many each of the k + 1 classes has."""
        return np.bincount(self.classes, minlength=self.count + 1)

    def __getitem__(self, which: np.ndarray) -> "Labels":
        return Labels(self.count, self.words, self.rows[which], self.classes[which])

    @property
    def key(self) -> tuple[object, ...]:
        parts = (self.words, self.rows, self.classes)
        return self.count, *(None if part is None else hash(part.tobytes()) for part in parts)


@dataclass(frozen=True)
class Guesses:
    """Each array has one value for each of the n rows."""

    best: np.ndarray  # The likeliest class.
    second: np.ndarray  # The next likeliest.
    gap: np.ndarray  # Between its two highest scores, without the words until they are trusted.
    confidence: np.ndarray  # The chance that `best` is right.
    basis: Examples  # These two are the Regression's.
    factor: np.ndarray

    @property
    def nbytes(self) -> int:
        arrays = (self.best, self.second, self.gap, self.confidence, self.factor, self.basis.points)
        return sum(array.nbytes for array in arrays)


@dataclass(frozen=True)
class Round:
    """Everything that a selector needs to choose one batch of questions."""

    space: Space
    labels: Labels
    guesses: Guesses
    candidates: np.ndarray  # Rows that may be asked about; never empty.
    batch_size: int
    seed: int

    @property
    def size(self) -> int:
        return min(self.batch_size, len(self.candidates))

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, len(self.labels.rows)])


# Gives `size` different candidates, the most useful first.
Selector = Callable[[Round], np.ndarray]
