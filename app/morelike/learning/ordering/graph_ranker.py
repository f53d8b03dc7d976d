"""The `auto` learner: the ranking SVM on graph features, with a Gaussian process's covariance."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from morelike.learning.geometry.space import Space, likeness_to_words
from morelike.learning.geometry.structure import Points
from morelike.learning.ordering.judgements import Judgements, Pairs, pairs_of
from morelike.learning.ordering.newton import Problem, in_own_span, solve
from morelike.learning.ordering.ranker import Ranker

_C = 2.0
NOISE = 1 / (2 * _C)  # The variance of an answer, where that of each weight is 1 before any.
# The graph's share of the kernel. It helps a quality that follows what pictures show, and hurts one
# that varies among alike pictures, such as blur. The answers say which this is.
_GRAPH_SHARES = np.array([0.7, 0.0])
_SHARE_PRIOR = np.array([2 / 3, 1 / 3])
_MOST_PAIRS_WEIGHED = 200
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
    pairs = pairs_of(judgements)
    labelled_points = pairs.points(space)
    graph_share = _graph_share(labelled_points, pairs)
    plain_weight, smooth_weight = math.sqrt(1 - graph_share), math.sqrt(graph_share)
    hinted = None if judgements.hint is None else likeness_to_words(space, judgements.hint)

    def hint_feature(points: Points) -> np.ndarray:
        return np.zeros_like(points.radius) if hinted is None else _HINT_DOUBT * hinted(points)

    def features(points: Points) -> np.ndarray:
        parts = [plain_weight * points.unit, smooth_weight * points.smooth, hint_feature(points)]
        return np.column_stack(parts)

    # A grade is one answer, however many pairs it implies.
    share = min(1, _GRADE_WORTH / max(len(judgements.levels()[0]), 1))
    pairs = replace(pairs, weights=np.where(pairs.from_grades, share, 1) * pairs.weights)
    labelled = features(labelled_points)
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
            plain_weight * (points.unit @ plain)
            + smooth_weight * (points.smooth @ smooth)
            + weights[-1] * hint_feature(points).astype(float)
        )
    )
    return Posterior(features, weights, scores, explained.astype(np.float32))


def _graph_share(points: Points, pairs: Pairs) -> float:
    """The mean of the shares, each weighted by how likely it makes the answers."""
    if not pairs.signs.any():
        return float(_SHARE_PRIOR @ _GRAPH_SHARES)
    some = pairs[np.random.default_rng(0).permutation(len(pairs))[:_MOST_PAIRS_WEIGHED]]
    plain, smooth = (d @ d.T for d in map(some.differences, (points.unit, points.smooth)))
    evidence = np.log(_SHARE_PRIOR)
    for index, share in enumerate(_GRAPH_SHARES):
        kernel = (1 - share) * plain + share * smooth + NOISE * np.eye(len(some))
        misfit = some.signs @ np.linalg.solve(kernel, some.signs)
        # At the kernel's best scale, so that only its shape counts.
        evidence[index] -= (len(some) * np.log(misfit + 1e-9) + np.linalg.slogdet(kernel)[1]) / 2
    return float(softmax(evidence) @ _GRAPH_SHARES)
