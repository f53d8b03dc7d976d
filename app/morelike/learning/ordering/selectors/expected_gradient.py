"""DEGAL's informativeness Ψ and expected gradient Φ (equations 10 to 13; see degal.py)."""

from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.ordering.judgements import pairs_of
from morelike.learning.ordering.ranker import Round, sample

_MOST_LABELLED = 500
_MOST_CALIBRATION_PAIRS = 3000


@dataclass(frozen=True)
class Sigmoid:
    """Platt's sigmoid, extended with a probability that two pictures are the same."""

    slope: float = 4.0
    tie: float = 1.0

    def chances(self, s: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The probabilities that the first picture is more, less and the same, given s = w·d."""
        more, less = (
            scipy.special.expit(self.slope * s - self.tie),
            scipy.special.expit(-self.slope * s - self.tie),
        )
        return more, less, np.maximum(1 - more - less, 0)


def fit_sigmoid(s: np.ndarray, signs: np.ndarray) -> Sigmoid:
    # As Platt does, soften the targets: on pairs that the ranker separates, the slope would
    # otherwise grow without end.
    targets = (np.array([signs > 0, signs < 0, signs == 0]) * len(s) + 1) / (len(s) + 3)

    def loss(parameters: np.ndarray) -> float:
        chances = Sigmoid(*np.exp(parameters)).chances(s)
        return -np.sum(targets * np.log(np.maximum(chances, 1e-12))) / len(s)

    start = Sigmoid()

    found = scipy.optimize.minimize(
        loss, np.log([start.slope, start.tie]), method="L-BFGS-B", bounds=[(-5, 12), (-8, 4)]
    )
    return Sigmoid(*np.exp(found.x))


class Gradients:
    """Loss gradients for c candidates x and k labelled x_u. d is x_u − x at unit length."""

    def __init__(
        self, candidates: np.ndarray, labelled: np.ndarray, w: np.ndarray, sigmoid: Sigmoid
    ) -> None:
        self._candidates, self._labelled = candidates.astype(float), labelled.astype(float)
        x, u = self._candidates, self._labelled
        squares = np.square(x).sum(axis=1)[:, None] + np.square(u).sum(axis=1) - 2 * x @ u.T
        distinct = squares > 1e-12
        self._per_length = distinct / np.sqrt(np.where(distinct, squares, 1))
        s = self.margins = (u @ w - (x @ w)[:, None]) * self._per_length
        more, less, same = sigmoid.chances(s)
        if_more, if_less = more * np.maximum(0, 1 - s), less * np.maximum(0, 1 + s)
        self.terms = 2 * distinct * (if_more + if_less + same * abs(s))  # (c, k)
        self._slopes = 2 * (-if_more + if_less + same * s)

    def informativeness(self) -> np.ndarray:
        """Ψ, shape (c,)."""
        return self.terms.sum(axis=1)

    def expected(self, which: np.ndarray) -> np.ndarray:
        """Φ of some candidates, shape (len(which), d)."""
        return self._sum(self._slopes, which)

    def length_given(self, signs: np.ndarray) -> np.ndarray:
        """The length of each candidate's gradient, if x_u is more (+1), less (−1) or the same."""
        s = self.margins
        slopes = 2 * np.where(signs == 0, s, -signs * np.maximum(0, 1 - signs * s))
        return np.linalg.norm(self._sum(slopes, slice(None)), axis=1)

    def _sum(self, slopes: np.ndarray, which: np.ndarray | slice) -> np.ndarray:
        """Σ over u of slope · d."""
        shares = slopes[which] * self._per_length[which]
        return shares @ self._labelled - shares.sum(axis=1)[:, None] * self._candidates[which]


def gradients_of(round: Round, candidates: np.ndarray) -> tuple[Gradients, np.ndarray]:
    """The candidates' gradients under the round's ranker, and the labelled rows that they use."""
    random, pairs = round.random(), pairs_of(round.judgements)
    pairs = pairs[np.sort(sample(random, np.arange(len(pairs)), _MOST_CALIBRATION_PAIRS))]
    features = round.features(pairs.rows).astype(float)
    lengths = np.maximum(pairs.lengths(features), 1e-6)
    sigmoid = fit_sigmoid(pairs.differences(features @ round.ranker.weights) / lengths, pairs.signs)
    used = np.sort(sample(random, np.arange(len(pairs.rows)), _MOST_LABELLED))
    found = Gradients(round.features(candidates), features[used], round.ranker.weights, sigmoid)
    return found, pairs.rows[used]
