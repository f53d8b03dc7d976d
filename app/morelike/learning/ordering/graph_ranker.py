"""The `auto` learner: the ranking SVM on graph features, with a Gaussian process's covariance."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy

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
_GRADE_WEIGHT = 4.0  # The pairs that one grade implies weigh at most this many comparisons.
_REFIT_EVERY, _ALWAYS_REFIT_BELOW = 100, 200  # Answers.
_NEGLIGIBLE_VARIANCE = 1e-4


@dataclass(frozen=True)
class Posterior(Ranker):
    explained: np.ndarray  # (d, r): the weights' covariance is I − explained explainedᵀ
    belief: "_Belief"

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.explained.nbytes

    def covariances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The covariance between the scores of the features `a` and those of the features `b`."""
        return (a @ b.T - (a @ self.explained) @ (b @ self.explained).T).astype(float)

    def scores_with(self, space: Space, weights: np.ndarray) -> np.ndarray:
        """What every row would score with other weights on the same features."""
        return space.each_row(replace(self.belief, weights=weights).scores)


@dataclass(frozen=True)
class _Belief:
    """The weights' mean and covariance, and the features that they weigh."""

    plain_weight: float
    smooth_weight: float
    hinted: Callable[[Points], np.ndarray] | None
    weights: np.ndarray
    explained: np.ndarray

    @property
    def nbytes(self) -> int:
        return self.weights.nbytes + self.explained.nbytes

    def features(self, points: Points) -> np.ndarray:
        plain, smooth = self.plain_weight * points.unit, self.smooth_weight * points.smooth
        return np.column_stack([plain, smooth, self._hint_feature(points)])

    def scores(self, points: Points) -> np.ndarray:
        """The features times the weights, without a copy of every vector."""
        plain, smooth = np.split(self.weights[:-1].astype(np.float32), 2)
        return (
            self.plain_weight * (points.unit @ plain)
            + self.smooth_weight * (points.smooth @ smooth)
            + self.weights[-1] * self._hint_feature(points).astype(float)
        )

    def _hint_feature(self, points: Points) -> np.ndarray:
        if self.hinted is None:
            return np.zeros_like(points.radius)
        return _HINT_DEVIATION * self.hinted(points)


def learn(space: Space, judgements: Judgements, start: Ranker | None = None) -> Posterior:
    """A long history is fitted anew at every hundredth answer, and updated in between.

    An update is quicker, and on PubFig and USPS it ordered under 0.1% fewer pairs than a full fit.
    """
    settled = len(judgements) // _REFIT_EVERY * _REFIT_EVERY
    earlier, recent = judgements.first(settled), judgements[settled:]
    if settled < _ALWAYS_REFIT_BELOW or recent.is_grade.any():
        return learn_exactly(space, judgements, start)
    belief = space.cached(("belief", earlier.key), lambda: _fitted(space, earlier, start))
    return _posterior(space, _updated(space, belief, pairs_of(recent)) if len(recent) else belief)


def learn_exactly(space: Space, judgements: Judgements, start: Ranker | None = None) -> Posterior:
    return _posterior(space, _fitted(space, judgements, start))


def _posterior(space: Space, belief: _Belief) -> Posterior:
    scores = space.each_row(belief.scores)
    return Posterior(belief.features, belief.weights, scores, belief.explained, belief)


def _fitted(space: Space, judgements: Judgements, start: Ranker | None) -> _Belief:
    pairs = pairs_of(judgements)
    points = pairs.points(space)
    graph_share = share_of_graph(points, pairs)
    hinted = None if judgements.hint is None else likeness_to_words(space, judgements.hint)
    mean = np.zeros(2 * points.unit.shape[1] + 1)
    mean[-1] = _HINT_MEAN / _HINT_DEVIATION
    nothing = np.zeros((len(mean), 0), np.float32)
    prior = _Belief(math.sqrt(1 - graph_share), math.sqrt(graph_share), hinted, mean, nothing)

    # Each grade implies a pair with every other grade. Weight those down, as it is one answer.
    share = min(1, _GRADE_WEIGHT / max(len(judgements.levels()[0]), 1))
    pairs = replace(pairs, weights=np.where(pairs.from_grades, share, 1) * pairs.weights)
    labelled = prior.features(points)
    coordinates, basis = in_own_span(labelled)
    problem = Problem(coordinates, pairs, np.ones(len(pairs)), labelled @ mean)
    return _after(prior, problem, basis, basis.T @ (start.weights - mean) if start else None)


def _updated(space: Space, prior: _Belief, pairs: Pairs) -> _Belief:
    """Bayes's rule with an earlier fit as the prior. It has one unknown for each new pair."""
    labelled = prior.features(pairs.points(space))
    differences = pairs.differences(labelled)
    pulls = (differences - (differences @ prior.explained) @ prior.explained.T).astype(float)
    # In this basis, the prior's covariance is the identity, as the solver takes it to be.
    variances, axes = np.linalg.eigh(pulls @ differences.T)
    uncertain = variances > _NEGLIGIBLE_VARIANCE
    basis = pulls.T @ (axes[:, uncertain] / np.sqrt(variances[uncertain]))
    problem = Problem(labelled @ basis, pairs, np.ones(len(pairs)), labelled @ prior.weights)
    return _after(prior, problem, basis, None)


def _after(
    prior: _Belief, problem: Problem, basis: np.ndarray, start: np.ndarray | None
) -> _Belief:
    weights = prior.weights + basis @ solve(problem, _C, start)
    eigenvalues, axes = np.linalg.eigh(problem.curvature(np.ones(len(problem.pairs), bool)))
    known = eigenvalues > 1e-6
    learnt = basis @ (axes[:, known] * np.sqrt(eigenvalues[known] / (eigenvalues[known] + NOISE)))
    explained = np.hstack([prior.explained, learnt.astype(np.float32)])
    return replace(prior, weights=weights, explained=explained)


def share_of_graph(points: Points, pairs: Pairs) -> float:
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
    return float(scipy.special.softmax(evidence) @ _GRAPH_SHARES)
