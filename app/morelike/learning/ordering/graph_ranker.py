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
NOISE = 1 / (2 * _C)  # The variance of an answer, given that each weight's prior variance is 1.
# Two hypotheses for the graph's share of the kernel; the answers decide between them. The graph
# helps attributes that follow the subject, and hurts ones that vary within a subject, such as blur.
_GRAPH_SHARES = np.array([0.7, 0.0])
_SHARE_PRIOR = np.array([2 / 3, 1 / 3])
_MOST_PAIRS_WEIGHED = 200
# Similarity to the hint is one more feature. These are its weight's prior mean and deviation.
_HINT_MEAN, _HINT_DEVIATION = 0.1, 0.3
_GRADE_WORTH = 4.0  # The pairs that one grade implies weigh at most this many comparisons.


@dataclass(frozen=True)
class Posterior(Ranker):
    explained: np.ndarray  # (d, r): the weights' covariance is I − explained explainedᵀ

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.explained.nbytes

    def covariances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The covariance between the scores of the features `a` and those of the features `b`."""
        return (a @ b.T - (a @ self.explained) @ (b @ self.explained).T).astype(float)


def learn(space: Space, judgements: Judgements, start: Ranker | None = None) -> Posterior:
    pairs = pairs_of(judgements)
    labelled_points = pairs.points(space)
    graph_share = _graph_share(labelled_points, pairs)
    plain_weight, smooth_weight = math.sqrt(1 - graph_share), math.sqrt(graph_share)
    hinted = None if judgements.hint is None else likeness_to_words(space, judgements.hint)

    def hint_feature(points: Points) -> np.ndarray:
        return np.zeros_like(points.radius) if hinted is None else _HINT_DEVIATION * hinted(points)

    def features(points: Points) -> np.ndarray:
        parts = [plain_weight * points.unit, smooth_weight * points.smooth, hint_feature(points)]
        return np.column_stack(parts)

    # Each grade implies a pair with every other grade. Weight those down, as it is one answer.
    share = min(1, _GRADE_WORTH / max(len(judgements.levels()[0]), 1))
    pairs = replace(pairs, weights=np.where(pairs.from_grades, share, 1) * pairs.weights)
    labelled = features(labelled_points)
    prior = np.zeros(labelled.shape[1])
    prior[-1] = _HINT_MEAN / _HINT_DEVIATION
    coordinates, basis = in_own_span(labelled)
    problem = Problem(coordinates, pairs, np.ones(len(pairs)), labelled @ prior)
    first_guess = basis.T @ (start.weights - prior) if start else None
    weights = prior + basis @ solve(problem, _C, first_guess)

    eigenvalues, axes = np.linalg.eigh(problem.curvature(np.ones(len(pairs), bool)))
    known = eigenvalues > 1e-6
    explained = basis @ (
        axes[:, known] * np.sqrt(eigenvalues[known] / (eigenvalues[known] + NOISE))
    )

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
    """The posterior mean of the graph's share: each hypothesis weighted by its evidence."""
    if not pairs.signs.any():
        return float(_SHARE_PRIOR @ _GRAPH_SHARES)
    some = pairs[np.random.default_rng(0).permutation(len(pairs))[:_MOST_PAIRS_WEIGHED]]
    plain, smooth = (d @ d.T for d in map(some.differences, (points.unit, points.smooth)))
    evidence = np.log(_SHARE_PRIOR)
    for index, share in enumerate(_GRAPH_SHARES):
        kernel = (1 - share) * plain + share * smooth + NOISE * np.eye(len(some))
        misfit = some.signs @ np.linalg.solve(kernel, some.signs)
        # The marginal likelihood at the kernel's best scale, so that only its shape matters.
        evidence[index] -= (len(some) * np.log(misfit + 1e-9) + np.linalg.slogdet(kernel)[1]) / 2
    return float(softmax(evidence) @ _GRAPH_SHARES)
