"""How far each judge agrees with the rest. It needs no pair that two judges have both answered."""

from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.ordering.study import model
from morelike.learning.ordering.study.votes import Votes, places_in

_MOST_FITS = 10  # With more judges than this, several are left out of a fit together.


@dataclass(frozen=True)
class Agreements:
    """Each array has a value for each judge."""

    shares: np.ndarray  # 1 is full agreement, and 0.5 chance. NaN where the rest have no view.
    counted: np.ndarray  # The votes that named a side, on two pictures that the rest have seen.

    @property
    def nbytes(self) -> int:
        return self.shares.nbytes + self.counted.nbytes


def agreements(votes: Votes, judges: np.ndarray, trusted: np.ndarray) -> Agreements:
    """The share of each judge's votes that go the way of scores fitted without that judge.

    `judges` numbers each vote's judge, from 0. Only the votes in the mask `trusted` make the
    scores. A vote weighs as much as the rest are sure of its pair, so close pairs count little.
    """
    count = judges.max(initial=-1) + 1
    expected, fits = np.zeros(len(votes)), min(count, _MOST_FITS)
    for fold in range(fits):
        held_out = judges % fits == fold
        rest = model.fit(votes[trusted & ~held_out])
        expected[held_out] = _expected(rest, votes.pairs[held_out])
    weights = abs(expected * votes.values)
    totals = np.bincount(judges, weights, count)
    totals = np.where(totals > 0, totals, np.nan)
    return Agreements(
        np.bincount(judges, weights * (expected * votes.values > 0), count) / totals,
        np.bincount(judges[weights > 0], minlength=count),
    )


def _expected(rest: model.Model, pairs: np.ndarray) -> np.ndarray:
    """The mean vote that the model predicts for each pair, from −1 to 1."""
    means, variances = rest.marginals(pairs)
    leads = (means[:, 0] - means[:, 1]) / np.sqrt(1 + variances.sum(axis=1))
    is_seen = (places_in(rest.pictures, pairs) >= 0).all(axis=1)
    return np.where(is_seen, 2 * scipy.special.ndtr(leads) - 1, 0).round(6)
