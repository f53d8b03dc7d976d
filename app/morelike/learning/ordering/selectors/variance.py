"""The `auto` selector: ask what most reduces the variance of the collection's scores.

The criterion is Cohn's, "Neural network exploration using optimal experiment design", 1996.
Variances do not depend on the answers, so each pick of a batch can account for the earlier ones.
"""

from collections.abc import Sequence

import numpy as np

from morelike.learning.ordering.graph_ranker import Posterior
from morelike.learning.ordering.kernel_shares import NOISE
from morelike.learning.ordering.ranker import Picks, Round, sample
from morelike.learning.ordering.selectors.at_random import rows_with_open_pairs

_CANDIDATES = 200
_TARGETS = 500


class Belief:
    """One attribute's covariance among k candidates, and between them and t targets."""

    def __init__(self, covariance: np.ndarray, scores: np.ndarray) -> None:
        """The shapes are (k, k + t) and (k,)."""
        self._covariance, self._scores = covariance, scores
        self._own, self._targets = np.hsplit(covariance, [len(scores)])

    def gain_of_grades(self) -> np.ndarray:
        return np.square(self._targets).sum(axis=1) / (self._own.diagonal() + NOISE)

    def gain_of_pairs(self) -> np.ndarray:
        variance = _squared_distances(self._own) + NOISE
        # A pair whose answer is all but certain teaches nothing.
        uncertainty = np.exp(-np.square(self._scores[:, None] - self._scores) / variance)
        return _squared_distances(self._targets @ self._targets.T) / variance * uncertainty

    def observe(self, a: int, b: int | None = None) -> None:
        """Update the covariance as if candidate a had been graded, or compared with b."""
        link = self._covariance[a] - (0 if b is None else self._covariance[b])
        variance = link[a] - (0 if b is None else link[b]) + NOISE
        self._covariance -= np.outer(link[: len(self._own)], link) / variance


def pictures(round: Round) -> Picks:
    random = round.random()
    rows = sample(random, round.ungraded(), max(2 * _CANDIDATES, round.batch_size))
    belief = _belief(round, rows, sample(random, round.pool, _TARGETS))
    return Picks(rows[best_grades(belief, np.ones(len(rows), bool), round.batch_size)])


def pairs(round: Round) -> Picks:
    return joint_pairs([round])


def joint_pairs(rounds: Sequence[Round]) -> Picks:
    """Choose pairs to ask about for several attributes at once, by the sum of their gains.

    The first round gives the pool, the pairs already asked, the batch's size and the seed.
    """
    first, random = rounds[0], rounds[0].random()
    rows = rows_with_open_pairs(first, random, _CANDIDATES)
    targets = sample(random, first.pool, _TARGETS)
    beliefs = [_belief(round, rows, targets) for round in rounds]
    is_open = np.triu(first.is_open(rows[:, None], rows[None, :]))
    return Picks(rows[best_pairs(beliefs, is_open, first.batch_size)])


def best_grades(belief: Belief, is_open: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` candidates, of those in the mask `is_open`, which it uses up."""
    picks = []
    for _ in range(min(count, is_open.sum())):
        picks.append(pick := int(np.argmax(np.where(is_open, belief.gain_of_grades(), -1))))
        is_open[pick] = False
        belief.observe(pick)
    return np.array(picks, int)


def best_pairs(beliefs: Sequence[Belief], is_open: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` pairs of candidates, of those in the (k, k) mask, which it uses up."""
    unused = np.ones(len(is_open), bool)
    picks = []
    for _ in range(min(count, is_open.sum())):
        fresh = is_open & unused[:, None] & unused  # Avoid showing a picture twice in a batch.
        gain = np.sum([belief.gain_of_pairs() for belief in beliefs], axis=0)
        a, b = divmod(
            int(np.argmax(np.where(fresh if fresh.any() else is_open, gain, -1))), len(is_open)
        )
        picks.append((a, b))
        is_open[a, b] = unused[a] = unused[b] = False
        for belief in beliefs:
            belief.observe(a, b)
    return np.array(picks, int).reshape(-1, 2)


def _belief(round: Round, rows: np.ndarray, targets: np.ndarray) -> Belief:
    assert isinstance(round.ranker, Posterior), "this selector needs the auto learner"
    features = round.features(np.concatenate([rows, targets]))
    features -= features[len(rows) :].mean(axis=0)  # A shift of all scores changes no order.
    covariance = round.ranker.belief.covariances(features[: len(rows)], features)
    return Belief(covariance, round.ranker.scores[rows])


def _squared_distances(products: np.ndarray) -> np.ndarray:
    """Compute every ‖u_a − u_b‖² from the matrix of inner products u_a · u_b."""
    return np.maximum(products.diagonal()[:, None] + products.diagonal() - 2 * products, 0)
