"""The selector for the best few: variance.py's criterion, weighted towards the top of the order.

A picture whose chance of being among the best is p counts p (1 − p) + 0.25 p. The first term seeks
the pictures at the edge, and the second keeps testing those that seem safely in.
"""

import numpy as np
import scipy

from morelike.learning.geometry.sorting import first
from morelike.learning.ordering.ranker import Picks, Round, sample
from morelike.learning.ordering.selectors.variance import Belief, best_grades, best_pairs
from morelike.learning.ordering.thurstone import ThurstoneRanker

_NEAR_THE_EDGE = 200
_AT_RANDOM = 100
_WEIGHT_OF_SAFE = 0.25


def pairs(round: Round, count: int) -> Picks:
    rows, places = _shortlist(round, count, round.pool)
    is_open = np.triu(round.is_open(rows[:, None], rows[None, :]))
    return Picks(rows[best_pairs([_belief(round, rows, places)], is_open, round.batch_size)])


def pictures(round: Round, count: int) -> Picks:
    rows, places = _shortlist(round, count, round.ungraded())
    is_open = ~np.isin(rows, round.graded)
    return Picks(rows[best_grades(_belief(round, rows, places), is_open, round.batch_size)])


def _shortlist(round: Round, count: int, askable: np.ndarray) -> tuple[np.ndarray, int]:
    """The rows ranked around the last of the best, and some `askable` ones, in a random order.

    Also gives how many places among the best are left for them by the rows that rank above them.
    """
    random, above = round.random(), max(min(count, len(round.pool)) - _NEAR_THE_EDGE // 2, 0)
    keys = [-round.ranker.scores[round.pool], random.random(len(round.pool))]
    ranked = round.pool[first(keys, above + _NEAR_THE_EDGE)]
    others = sample(random, askable, max(_AT_RANDOM, round.batch_size))
    rows = np.union1d(ranked[above:], others)
    return random.permutation(rows), count - above + int(np.isin(others, ranked[:above]).sum())


def _belief(round: Round, rows: np.ndarray, places: int) -> Belief:
    assert isinstance(round.ranker, ThurstoneRanker), "this selector needs Thurstone's model"
    covariance, scores = round.ranker.covariance(round.space, rows), round.ranker.scores[rows]
    for axis in (0, 1):  # A shift of all scores changes no order.
        covariance -= covariance.mean(axis=axis, keepdims=True)
    chances = _chances(scores, np.sqrt(np.maximum(covariance.diagonal(), 1e-9)), places)
    weights = chances * (1 - chances + _WEIGHT_OF_SAFE)
    return Belief(np.hstack([covariance, covariance * np.sqrt(weights)]), scores)


def _chances(means: np.ndarray, deviations: np.ndarray, places: int) -> np.ndarray:
    """Of each score to pass the bar that `places` of them are expected to pass."""
    if places >= len(means):
        return np.ones(len(means))

    def passing(bar: float) -> np.ndarray:
        return scipy.special.ndtr((means - bar) / deviations)

    low, high = (means - 9 * deviations).min(), (means + 9 * deviations).max()
    for _ in range(30):
        bar = (low + high) / 2
        low, high = (bar, high) if passing(bar).sum() > places else (low, bar)
    return passing(bar)
