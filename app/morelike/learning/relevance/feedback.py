"""The inputs and outputs of a search's learners and selectors."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from morelike.learning.geometry.space import Examples, Space
from morelike.learning.geometry.vocabulary import Vocabulary


@dataclass(frozen=True)
class RegionLikeness:
    """How like a direction each row is, counting its best regions, in standard deviations."""

    key: Hashable  # Changes whenever the results do.
    to: Callable[[np.ndarray], np.ndarray]  # (d,) to (n,)


@dataclass(frozen=True)
class Feedback:
    """A query, and the answers about it, oldest first. Skips are not answers."""

    query_rows: np.ndarray  # (q,)
    query_vectors: np.ndarray  # (u, d), pictures from outside the collection
    words: np.ndarray | None  # (d,)
    rows: np.ndarray  # (m,)
    votes: np.ndarray  # (m,), the mean of +1 for relevant and −1 for not relevant
    vocabulary: Vocabulary | None = None
    accepted: tuple[int, ...] = ()  # Places in the vocabulary.
    refused: tuple[int, ...] = ()
    parts: np.ndarray | None = None  # (p, d), the parts of pictures that the user pointed at
    regions: RegionLikeness | None = None

    @property
    def query_size(self) -> int:
        """The number of its pictures."""
        return len(self.query_rows) + len(self.query_vectors)

    @property
    def has_words(self) -> bool:
        """Whether the user has typed or accepted any."""
        return self.words is not None or bool(self.accepted)

    def first(self, answers: int) -> "Feedback":
        return replace(self, rows=self.rows[:answers], votes=self.votes[:answers])

    def examples(self, space: Space) -> tuple[Examples, np.ndarray]:
        """The query's pictures and the answered ones, with their votes."""
        rows = np.concatenate([self.query_rows, self.rows])
        examples = space.place(self.query_vectors) + space.rows(rows)
        return examples, np.concatenate([np.ones(self.query_size), self.votes])

    @property
    def key(self) -> Hashable:
        parts = (self.query_rows, self.query_vectors, self.words, self.rows, self.votes)
        arrays = (None if part is None else part.tobytes() for part in (*parts, self.parts))
        regions = self.regions and self.regions.key
        return (*arrays, self.vocabulary, self.accepted, self.refused, regions)


@dataclass(frozen=True)
class Model:
    scores: np.ndarray  # (n,), higher is more relevant
    has_boundary: bool  # Whether a score above 0 means "thought relevant".

    @property
    def nbytes(self) -> int:
        return self.scores.nbytes


Learner = Callable[[Space, Feedback], Model]


def fit(learner: Learner, space: Space, feedback: Feedback) -> Model:
    return space.cached((learner, feedback.key), lambda: learner(space, feedback))


@dataclass(frozen=True)
class Round:
    """Everything that a selector needs to choose one batch of questions."""

    space: Space
    feedback: Feedback
    learner: Learner
    candidates: np.ndarray  # Rows that may be asked about; never empty.
    batch_size: int
    seed: int
    constraint_fit: np.ndarray | None = None  # (n,) log-probability of meeting the constraints.

    @property
    def size(self) -> int:
        return min(self.batch_size, len(self.candidates))

    def model(self) -> Model:
        return fit(self.learner, self.space, self.feedback)

    @property
    def trained_on(self) -> int:
        """The number of answers in full batches. The papers' selectors train only on those."""
        return len(self.feedback.rows) // self.batch_size * self.batch_size

    def batch_scores(self) -> np.ndarray:
        """Every row's score after the last full batch."""
        return fit(self.learner, self.space, self.feedback.first(self.trained_on)).scores

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, len(self.feedback.rows)])

    def best(self, merit: np.ndarray) -> np.ndarray:
        """The batch with the largest `merit`, which has one value for each candidate."""
        return self.candidates[np.argsort(-merit, kind="stable")[: self.size]]


# Gives `size` different candidates, the most useful first.
Selector = Callable[[Round], np.ndarray]


def after_nearest_neighbours(select: Selector) -> Selector:
    """In APAL's protocol, the first batch of every method is the query's nearest neighbours."""

    def selector(round: Round) -> np.ndarray:
        if round.trained_on == 0:
            return round.best(round.batch_scores()[round.candidates])
        return select(round)

    return selector
