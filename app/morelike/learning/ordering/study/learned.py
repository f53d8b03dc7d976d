"""The learned score: model.py's, with a prior in which pictures that look alike score alike.

This is a Gaussian process, as in Chu and Ghahramani, "Preference learning with Gaussian processes",
2005, with a linear kernel and a term of each picture's own. The votes decide how much each counts.
"""

from dataclasses import dataclass, replace

import numpy as np

from morelike.learning.geometry.space import Examples, Space
from morelike.learning.ordering.features import Features
from morelike.learning.ordering.judgements import Judgements, pairs_of
from morelike.learning.ordering.kernel_shares import shares_for
from morelike.learning.ordering.ranker import Ranker
from morelike.learning.ordering.study import model
from morelike.learning.ordering.study.gaussians import MOST_EXACT
from morelike.learning.ordering.study.model import Model
from morelike.learning.ordering.study.votes import Votes, places_in

_PLAIN_SHARE, _GRAPH_SHARE = 1.0, 0.25  # Of what the looks leave. `Scaled` sets their sum.
_MOST_AXES = 128  # Of the features, once there are too many pictures for the exact belief.
_PAIRS_PER_GRADE = 2
_ROWS_IN_PROCESSOR_CACHE = 256
# Outside a study, pairs are chosen because they look close. They then say less of the noise, and
# model.py's cautious guess at the scores' variance would leave the intervals too wide.
_TOTAL_OUTSIDE_A_STUDY = 2.0


@dataclass(frozen=True)
class Scaled:
    """Features with a mean of 0 and a mean squared length of 1 among the pictures of a study."""

    features: Features
    centre: np.ndarray
    spread: float

    @classmethod
    def to(cls, features: Features, examples: Examples) -> "Scaled":
        """An album's pictures may differ far less than those of the whole collection."""
        rows = features(examples)
        return cls(features, rows.mean(axis=0), max(float(np.sqrt(rows.var(axis=0).sum())), 1e-3))

    def __call__(self, examples: Examples) -> np.ndarray:
        return (self.features(examples) - self.centre) / self.spread

    def scores(self, space: Space, weights: np.ndarray) -> np.ndarray:
        return (self.features.scores(space, weights) - weights @ self.centre) / self.spread


@dataclass(frozen=True)
class LearnedModel(Model):
    """Its pictures are rows. It also scores those that no answer names."""

    space: Space
    features: Scaled
    axes: np.ndarray  # (d, r), orthonormal: the belief's weights are along these

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.axes.nbytes

    @property
    def weights(self) -> np.ndarray:
        return (np.sqrt(self.prior.shared) * self.axes @ self.belief.weights).astype(np.float32)

    def marginals(self, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means, variances = super().marginals(pictures)
        unnamed, weights = np.flatnonzero(places_in(self.pictures, pictures) < 0), self.weights
        known = self.belief.weights_known.astype(np.float32)
        for start in range(0, len(unnamed), _ROWS_IN_PROCESSOR_CACHE):
            some = unnamed[start : start + _ROWS_IN_PROCESSOR_CACHE]
            features = self.features(self.space.rows(pictures[some]))
            along = features @ self.axes
            means[some] = features @ weights
            unknown = np.vecdot(features, features) - np.vecdot(along @ known, along)
            variances[some] += self.prior.shared * unknown
        return means, variances


def learn(space: Space, judgements: Judgements, start: Ranker | None = None) -> Ranker:
    """The learner of a study, whose ranking is the model's own."""
    fitted = fit(space, judgements, is_study=True)
    scores = fitted.features.scores(space, fitted.weights)
    scores[fitted.pictures] = fitted.belief.means
    return Ranker(fitted.features, fitted.weights, scores)


def fit(space: Space, judgements: Judgements, *, is_study: bool) -> LearnedModel:
    total = model.EXPECTED_TOTAL if is_study else _TOTAL_OUTSIDE_A_STUDY
    key = ("learned", total, judgements.key)
    return space.cached(key, lambda: _fitted(space, judgements, total))


def _fitted(space: Space, judgements: Judgements, total: float) -> LearnedModel:
    votes = _votes(judgements)
    rows = np.unique(votes.pairs)
    sample = space.rows(_some(rows if len(rows) else space.typical))
    found = shares_for(space, judgements, pairs_of(judgements))
    rest = found.plain + found.graph
    shares = replace(found, plain=rest * _PLAIN_SHARE, graph=rest * _GRAPH_SHARE)
    features = Scaled.to(Features.of(space, judgements, shares), sample)
    labelled = features(space.rows(rows))
    axes = _axes(labelled)
    fitted = model.fit(votes, (labelled @ axes).astype(float), total)
    return LearnedModel(**vars(fitted), space=space, features=features, axes=axes)


def _votes(judgements: Judgements) -> Votes:
    """A graded picture is compared with a few others. All pairs would count it many times over."""
    compared, (graded, levels) = judgements[~judgements.is_grade], judgements.levels()
    ring = np.random.default_rng(0).permutation(len(graded))
    steps = np.arange(1, _PAIRS_PER_GRADE + 1)[:, None]
    onward = np.take(ring, np.arange(len(ring)) + steps, mode="wrap")
    ends = np.column_stack([np.tile(ring, _PAIRS_PER_GRADE), onward.ravel()])
    a, b = np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0).T
    return Votes(
        np.concatenate([compared.rows, np.column_stack([graded[a], graded[b]])]),
        np.concatenate([compared.values, np.sign(levels[a] - levels[b])]),
    )


def _axes(features: np.ndarray) -> np.ndarray:
    """The principal axes: all of them for few pictures, and the largest of a sample's for many."""
    some = _some(features).astype(float)
    squares, mixes = np.linalg.eigh(some @ some.T)
    kept = np.flatnonzero(squares > 1e-6)[0 if len(features) <= MOST_EXACT else -_MOST_AXES :]
    return (some.T @ (mixes[:, kept] / np.sqrt(squares[kept]))).astype(np.float32)


def _some(rows: np.ndarray) -> np.ndarray:
    return rows[np.random.default_rng(0).permutation(len(rows))[:MOST_EXACT]]
