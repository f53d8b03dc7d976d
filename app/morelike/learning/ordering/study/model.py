"""Thurstone's model with ties, fitted by expectation propagation.

A judge sees the difference of two scores plus Gaussian noise of variance 1 (Thurstone, "A law of
comparative judgment", 1927, case V), and says "the same" if that lies within a margin of 0 (Glenn
and David, "Ties in paired-comparison experiments using a modified Thurstone-Mosteller model",
1960). The scores have a Gaussian prior, so they stay finite whatever the votes are.

Each round replaces every vote by the Gaussian evidence that has the same effect on the mean and the
variance (Minka, "Expectation propagation for approximate Bayesian inference", 2001). It then
updates the margin, and the prior's variances (MacKay, "Bayesian interpolation", 1992). Those say
how far the scores spread compared with the noise, so this is how the judges' noise is estimated.
"""

import math
from dataclasses import astuple, dataclass

import numpy as np
import scipy

from morelike.learning.ordering.study.gaussians import MOST_EXACT, Belief, Exact, Prior, Sparse
from morelike.learning.ordering.study.votes import Votes, places_in

# Guesses at the prior's total variance, and at the share of it that features give. Each weighs
# as so many known scores. They were tuned for the intervals' coverage when there are few votes.
EXPECTED_TOTAL, _WEIGHT_OF_TOTAL = 1.4, 1.0
_EXPECTED_SHARED, _WEIGHT_OF_SPLIT = 0.8, 4.0
_MOST_ROUNDS = 40
_SETTLED = 0.005  # The largest move of a mean in a round, in prior deviations.
_STEP = 0.8  # All votes are updated at once, and full steps can then swing back and forth.
_FAR = 40.0  # Deviations. It stands for infinity.


@dataclass(frozen=True)
class Model:
    """Its unit is the deviation of a judge's noise."""

    pictures: np.ndarray  # (k,), ascending: those that the votes name
    belief: Belief
    prior: Prior
    margin: float

    @property
    def nbytes(self) -> int:
        return self.pictures.nbytes + self.belief.nbytes

    def marginals(self, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The means and variances of these pictures. One with no vote has its own term's prior."""
        places = places_in(self.pictures, pictures)
        means = np.append(self.belief.means, 0)[places]
        return means, np.append(self.belief.variances, self.prior.own)[places]


def fit(votes: Votes, features: np.ndarray | None = None, total: float = EXPECTED_TOTAL) -> Model:
    """`features` has a line for each of the votes' pictures, ascending, of length 1 on average."""
    pictures, ends = np.unique(votes.pairs, return_inverse=True)
    shared = 0 if features is None else _EXPECTED_SHARED
    prior = expected = Prior(total * (1 - shared), total * shared)
    features = np.zeros((len(pictures), 0)) if features is None else features
    solver = (Exact if len(pictures) <= MOST_EXACT else Sparse)(ends, features)
    precisions, pulls = np.zeros((2, len(votes)))
    ties = np.count_nonzero(votes.values == 0) / (len(votes) + 1)  # Never all, so it stays finite.
    margin, belief = 3 * ties, solver.belief(prior, precisions, pulls)
    for _ in range(_MOST_ROUNDS if len(votes) else 0):
        # What all the other votes say of each vote's difference.
        variances = belief.pair_variances / (1 - precisions * belief.pair_variances)
        gaps = belief.means[ends[:, 0]] - belief.means[ends[:, 1]]
        gaps += variances * (precisions * gaps - pulls)
        if ties:
            margin *= ties / _chances_of_ties(gaps, variances, margin).mean()
        new_precisions, new_pulls = _evidence(votes.values, gaps, variances, margin)
        precisions += _STEP * (new_precisions - precisions)
        pulls += _STEP * (new_pulls - pulls)
        prior, earlier = _reestimated(prior, expected, belief), belief
        belief = solver.belief(prior, precisions, pulls)
        if _move(earlier, belief) < _SETTLED * math.sqrt(prior.own + prior.shared):
            break
    return Model(pictures, belief, prior, margin)


def _move(earlier: Belief, later: Belief) -> float:
    deviations = np.sqrt(later.variances) - np.sqrt(earlier.variances)
    return max(abs(later.means - earlier.means).max(), abs(deviations).max())


def _chances_of_ties(gaps: np.ndarray, variances: np.ndarray, margin: float) -> np.ndarray:
    deviations, below = np.sqrt(variances + 1), scipy.special.ndtr
    return below((margin - abs(gaps)) / deviations) - below((-margin - abs(gaps)) / deviations)


def _evidence(
    values: np.ndarray, gaps: np.ndarray, variances: np.ndarray, margin: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each vote as Gaussian evidence: its precision, and its precision times its mean.

    A vote says that what the judge saw lay in some range. Each range is mirrored to lie on the
    lower side, where the normal distribution's tail can be computed without loss.
    """
    is_tie, deviations = values == 0, np.sqrt(variances + 1)
    sides = np.where(is_tie, np.copysign(1, gaps), -values)
    upper = (np.where(is_tie, margin, -margin) - sides * gaps) / deviations
    lower = np.where(is_tie, upper - 2 * margin / deviations, np.minimum(upper, 0) - _FAR)
    log_mass = scipy.special.log_ndtr(upper)
    log_mass[is_tie] += np.log1p(-np.exp(scipy.special.log_ndtr(lower[is_tie]) - log_mass[is_tie]))
    at_lower, at_upper = np.exp(-np.square([lower, upper]) / 2 - log_mass) / math.sqrt(2 * math.pi)
    move = at_lower - at_upper
    shrinkage = np.clip(move**2 + upper * at_upper - lower * at_lower, 0, 1)
    precisions = shrinkage / (1 + variances * (1 - shrinkage))
    return precisions, precisions * gaps + sides * move / deviations * (1 + precisions * variances)


def _reestimated(prior: Prior, expected: Prior, belief: Belief) -> Prior:
    """A variance becomes its terms' sum of squares, over how many of those terms are known.

    Their total, and its split, are each drawn towards the expected one.
    """
    squares = np.array([belief.own_terms @ belief.own_terms, belief.weights @ belief.weights])
    known = np.array([belief.own_known, belief.weights_known.trace()])
    parts, guesses = np.array([astuple(prior), astuple(expected)])
    total = parts.sum() * squares.sum() + _WEIGHT_OF_TOTAL * guesses.sum()
    total /= known.sum() + _WEIGHT_OF_TOTAL
    guesses *= total / guesses.sum()
    parts = (parts * squares + _WEIGHT_OF_SPLIT * guesses) / (known + _WEIGHT_OF_SPLIT)
    return Prior(*(total * parts / parts.sum()))
