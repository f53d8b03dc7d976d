"""The learner for the best few: Gaussian scores, of which a comparison sees a noisy difference.

This is Thurstone's model, fitted by moment matching, one answer at a time, as in Mikhailiuk et al.,
"Active sampling for pairwise comparisons via approximate message passing and information gain
maximization", 2020. A score is the `auto` ranker's, plus a term of the picture's own. That term
lets a picture win or lose for a reason that its vector does not show.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.geometry.space import Space
from morelike.learning.ordering import graph_ranker
from morelike.learning.ordering.features import Features
from morelike.learning.ordering.graph_ranker import Belief
from morelike.learning.ordering.judgements import Judgements, pairs_of
from morelike.learning.ordering.kernel_shares import NOISE, shares_for
from morelike.learning.ordering.ranker import Ranker

_OWN_VARIANCE = 0.1  # The part of a score that pictures share has a prior variance of 1.
# The work grows with the cube of the comparisons. So only the latest are matched one by one, and
# older ones pass into the prior, a hundred at a time.
_FEWEST_LATEST, _PASSED_TOGETHER = 400, 100


@dataclass(frozen=True)
class ThurstoneRanker(Ranker):
    """Its `scores` include each picture's own term, which `weights` knows nothing of."""

    prior: Belief
    compared: np.ndarray  # (m, 2) rows
    pulls: np.ndarray  # (m, d): the prior covariance of each pair's difference with the weights
    explained: np.ndarray  # (m, m): turns such covariances into the share that the answers remove

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.prior.nbytes + self.pulls.nbytes + self.explained.nbytes

    def covariance(self, space: Space, rows: np.ndarray) -> np.ndarray:
        """Among the scores of k different rows, shape (k, k)."""
        features = self.features(space.rows(rows))
        with_pairs = self.pulls @ features.T + _OWN_VARIANCE * _sides(self.compared, rows)
        removed = self.explained @ with_pairs
        before = self.prior.covariances(features, features) + _OWN_VARIANCE * np.eye(len(rows))
        return before - removed.T @ removed


def learn(space: Space, judgements: Judgements, start: Ranker | None = None) -> ThurstoneRanker:
    """The hint, the grades and the oldest comparisons make the prior."""
    comparisons = np.flatnonzero(~judgements.is_grade)
    passed = max(len(comparisons) - _FEWEST_LATEST, 0) // _PASSED_TOGETHER * _PASSED_TOGETHER
    is_latest = np.isin(np.arange(len(judgements)), comparisons[passed:])
    earlier, latest = judgements[~is_latest], judgements[is_latest]
    # With only the vectors to choose among, the prior's own shares find the best sooner.
    if passed or not (judgements.looks or judgements.is_name):
        key = ("prior", earlier.key)
        prior = space.cached(key, lambda: graph_ranker.belief_of(space, earlier))
    else:  # The latest comparisons are then all that can say what the order is about.
        shares = shares_for(space, judgements, pairs_of(judgements))
        prior = graph_ranker.fitted(space, earlier, start, Features.of(space, judgements, shares))

    rows = np.unique(latest.rows)
    sides = _sides(latest.rows, rows)
    differences = sides @ prior.features(space.rows(rows))
    pulls = differences - (differences @ prior.explained) @ prior.explained.T
    covariance = pulls @ differences.T + _OWN_VARIANCE * sides @ sides.T
    moves, explained = _matched(latest, differences @ prior.weights, covariance.astype(float))

    weights = prior.weights + moves @ pulls
    scores = prior.features.scores(space, weights)
    scores[rows] += _OWN_VARIANCE * moves @ sides
    return ThurstoneRanker(prior.features, weights, scores, prior, latest.rows, pulls, explained)


def _sides(compared: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Shape (m, k): +1 where a row is the first of a pair, and −1 where it is the second."""
    return (compared[:, :1] == rows).astype(np.float32) - (compared[:, 1:] == rows)


def _matched(
    answers: Judgements, means: np.ndarray, covariance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Take in the answers, given the prior mean (m,) and covariance (m, m) of their differences.

    For any score whose prior covariance with those differences is c, the mean then has moved by
    `moves` · c, and the variance has fallen by ‖`explained` c‖².
    """
    moves, explained = np.zeros(len(means)), np.zeros_like(covariance)
    for at, (value, share) in enumerate(zip(answers.values, answers.shares, strict=True)):
        so_far, prior = explained[:at, : at + 1], covariance[at, : at + 1]
        link = -(so_far @ prior) @ so_far  # This difference, less what is already known of it.
        link[at] = 1
        deviation = math.sqrt(max(link @ prior, 0) + NOISE / share)
        step, shrinkage = _correction(value, (means[at] + moves @ covariance[at]) / deviation)
        moves[: at + 1] += link * step / deviation
        explained[at, : at + 1] = link * math.sqrt(shrinkage) / deviation
    return moves, explained


def _correction(value: float, mean: float) -> tuple[float, float]:
    """How a Gaussian of variance 1 changes on learning its sign, or that it is 0 ("the same").

    Gives the move of its mean, and the share of its variance that goes.
    """
    if value == 0:
        return -mean, 1
    lead = value * mean
    ratio = math.sqrt(2 / math.pi) / scipy.special.erfcx(-lead / math.sqrt(2))  # φ / Φ
    return value * ratio, ratio * (ratio + lead)
