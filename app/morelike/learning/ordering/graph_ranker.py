"""The `auto` learner: the ranking SVM on features.py, with a Gaussian process's covariance."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from morelike.learning.geometry.space import Space
from morelike.learning.ordering.features import Features
from morelike.learning.ordering.judgements import Judgements, Pairs, pairs_of
from morelike.learning.ordering.kernel_shares import NOISE, shares_for
from morelike.learning.ordering.newton import Problem, in_own_span, solve
from morelike.learning.ordering.ranker import Ranker

_C = 1 / (2 * NOISE)
_GRADE_WEIGHT = 4.0  # The pairs that one grade implies weigh at most this many comparisons.
_REFIT_EVERY, _ALWAYS_REFIT_BELOW = 100, 200  # Answers.
_LAG = 20  # Answers. A full fit has this long to be made, before it is first used.
_NEGLIGIBLE_VARIANCE = 1e-4


@dataclass(frozen=True)
class Belief:
    """The weights' mean and covariance, and the features that they weigh."""

    features: Features
    weights: np.ndarray  # (d,)
    explained: np.ndarray  # (d, r): the weights' covariance is I − explained explainedᵀ

    @property
    def nbytes(self) -> int:
        return self.weights.nbytes + self.explained.nbytes

    def covariances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The covariance between the scores of the features `a` and those of the features `b`."""
        return (a @ b.T - (a @ self.explained) @ (b @ self.explained).T).astype(float)


@dataclass(frozen=True)
class Posterior(Ranker):
    belief: Belief

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.belief.explained.nbytes


def learn(space: Space, judgements: Judgements, start: Ranker | None = None) -> Posterior:
    return _posterior(space, belief_of(space, judgements, start))


def learn_exactly(space: Space, judgements: Judgements, start: Ranker | None = None) -> Posterior:
    return _posterior(space, fitted(space, judgements, start))


def belief_of(space: Space, judgements: Judgements, start: Ranker | None = None) -> Belief:
    """A long history is fitted anew every hundred answers, in the background, and then updated.

    An update is quicker, and on PubFig and USPS it ordered under 0.1% fewer pairs than a full fit.
    """
    settled, due = ((len(judgements) - lag) // _REFIT_EVERY * _REFIT_EVERY for lag in (_LAG, 0))

    def full_fit(count: int) -> tuple[Hashable, Callable[[], Belief]]:
        earlier = judgements.first(count)
        return ("belief", earlier.key), lambda: fitted(space, earlier, start)

    if settled < _ALWAYS_REFIT_BELOW or (recent := judgements[settled:]).is_grade.any():
        return fitted(space, judgements, start)
    belief = _updated(space, space.cached(*full_fit(settled)), pairs_of(recent))
    if due > settled:
        space.cache_ahead(*full_fit(due))
    return belief


def _posterior(space: Space, belief: Belief) -> Posterior:
    scores = belief.features.scores(space, belief.weights)
    return Posterior(belief.features, belief.weights, scores, belief)


def fitted(
    space: Space, judgements: Judgements, start: Ranker | None, features: Features | None = None
) -> Belief:
    """By default, the features are those that these answers favour."""
    pairs = pairs_of(judgements)
    features = features or Features.of(space, judgements, shares_for(space, judgements, pairs))
    mean = features.prior_weights
    prior = Belief(features, mean, np.zeros((len(mean), 0), np.float32))

    # Each grade implies a pair with every other grade. Weight those down, as it is one answer.
    share = min(1, _GRADE_WEIGHT / max(len(judgements.levels()[0]), 1))
    pairs = replace(pairs, weights=np.where(pairs.from_grades, share, 1) * pairs.weights)
    labelled = features(space.rows(pairs.rows))
    coordinates, basis = in_own_span(labelled)
    problem = Problem(coordinates, pairs, np.ones(len(pairs)), labelled @ mean)
    if start is None or len(start.weights) != len(mean):  # The collection has gained its looks.
        return _after(prior, problem, basis, None)
    return _after(prior, problem, basis, basis.T @ (start.weights - mean))


def _updated(space: Space, prior: Belief, pairs: Pairs) -> Belief:
    """Bayes's rule with an earlier fit as the prior. It has one unknown for each new pair."""
    labelled = prior.features(space.rows(pairs.rows))
    differences = pairs.differences(labelled)
    pulls = (differences - (differences @ prior.explained) @ prior.explained.T).astype(float)
    # In this basis, the prior's covariance is the identity, as the solver takes it to be.
    variances, axes = np.linalg.eigh(pulls @ differences.T)
    uncertain = variances > _NEGLIGIBLE_VARIANCE
    basis = pulls.T @ (axes[:, uncertain] / np.sqrt(variances[uncertain]))
    problem = Problem(labelled @ basis, pairs, np.ones(len(pairs)), labelled @ prior.weights)
    return _after(prior, problem, basis, None)


def _after(prior: Belief, problem: Problem, basis: np.ndarray, start: np.ndarray | None) -> Belief:
    weights = prior.weights + basis @ solve(problem, _C, start)
    eigenvalues, axes = np.linalg.eigh(problem.curvature(np.ones(len(problem.pairs), bool)))
    known = eigenvalues > 1e-6
    learnt = basis @ (axes[:, known] * np.sqrt(eigenvalues[known] / (eigenvalues[known] + NOISE)))
    explained = np.hstack([prior.explained, learnt.astype(np.float32)])
    return replace(prior, weights=weights, explained=explained)
