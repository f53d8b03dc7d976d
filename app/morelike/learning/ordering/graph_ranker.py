"""The `auto` learner: the ranking SVM on graph features, with a Gaussian process's covariance."""

from dataclasses import dataclass, replace

import numpy as np

from morelike.learning.feedback import likeness_to_words
from morelike.learning.ordering.judgements import Judgements, pairs_of
from morelike.learning.ordering.newton import Problem, in_own_span, solve
from morelike.learning.ordering.ranker import Ranker
from morelike.learning.space import Space
from morelike.learning.structure import Points

_C = 2.0
NOISE = 1 / (2 * _C)  # The variance of an answer, where that of each weight is 1 before any.
_PLAIN_WEIGHT, _SMOOTH_WEIGHT = 0.6, 0.8
# The hint is one more feature. Its weight starts at the first, and may move by about the second.
_HINT_TRUST, _HINT_DOUBT = 0.1, 0.3
_GRADE_WORTH = 4.0


@dataclass(frozen=True)
class Posterior(Ranker):
    explained: np.ndarray  # (d, r): the weights' covariance is I − explained explainedᵀ

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.explained.nbytes

    def covariances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Between the scores of two sets of features."""
        return (a @ b.T - (a @ self.explained) @ (b @ self.explained).T).astype(float)


def learn(space: Space, judgements: Judgements, start: Ranker | None = None) -> Posterior:
    hinted = None if judgements.hint is None else likeness_to_words(space, judgements.hint)

    def hint_feature(points: Points) -> np.ndarray:
        return np.zeros_like(points.radius) if hinted is None else _HINT_DOUBT * hinted(points)

    def features(points: Points) -> np.ndarray:
        parts = [_PLAIN_WEIGHT * points.unit, _SMOOTH_WEIGHT * points.smooth, hint_feature(points)]
        return np.column_stack(parts)

    pairs = pairs_of(judgements)
    # A grade is one answer, however many pairs it implies.
    share = min(1, _GRADE_WORTH / max(len(judgements.levels()[0]), 1))
    pairs = replace(pairs, weights=np.where(pairs.from_grades, share, 1) * pairs.weights)
    labelled = features(pairs.points(space))
    prior = np.zeros(labelled.shape[1])
    prior[-1] = _HINT_TRUST / _HINT_DOUBT
    coordinates, basis = in_own_span(labelled)
    problem = Problem(coordinates, pairs, np.ones(len(pairs)), labelled @ prior)
    first_guess = basis.T @ (start.weights - prior) if start else None
    weights = prior + basis @ solve(problem, _C, first_guess)

    strengths, axes = np.linalg.eigh(problem.curvature(np.ones(len(pairs), bool)))
    known = strengths > 1e-6
    explained = basis @ (axes[:, known] * np.sqrt(strengths[known] / (strengths[known] + NOISE)))

    plain, smooth = np.split(weights[:-1].astype(np.float32), 2)
    scores = space.each_row(
        lambda points: (
            _PLAIN_WEIGHT * (points.unit @ plain)
            + _SMOOTH_WEIGHT * (points.smooth @ smooth)
            + weights[-1] * hint_feature(points).astype(float)
        )
    )
    return Posterior(features, weights, scores, explained.astype(np.float32))
