"""Puts a model's scores in standard units, and gives their intervals.

The true scores of the pictures have a mean of 0 and a standard deviation of 1 in this unit. Votes
fix neither a zero nor a unit, so an interval on any other footing could not be checked. The
estimates spread less than 1, the more so the less is known.
"""

from dataclasses import dataclass, replace

import numpy as np

from morelike.learning.ordering.study.model import Model
from morelike.learning.ordering.study.votes import places_in

Z_90, Z_95 = 1.6449, 1.96
# With two or three pictures, nearly all error is a shift or a stretch, and the approximation that
# takes those away would leave none. So this share of a score's variance about the mean stays.
_LEAST_SHARE = 0.25


@dataclass(frozen=True)
class Scores:
    """Of n pictures in a list."""

    means: np.ndarray  # (n,)
    variances: np.ndarray  # (n,)
    gap_variances: np.ndarray  # (n − 1,): of each score less the next
    noise: float  # The deviation of a judge's view of a difference.
    spread: float  # The deviation of the means over the whole population.
    z: float = Z_90  # How many deviations an interval reaches to each side.

    @property
    def half_widths(self) -> np.ndarray:
        return self.z * np.sqrt(self.variances)

    @property
    def apart(self) -> np.ndarray:
        """For each picture but the last, whether its lead over the next has an interval above 0."""
        return -np.diff(self.means) > self.z * np.sqrt(self.gap_variances)

    def around(self, estimates: np.ndarray) -> "Scores":
        """With other estimates. Their distance from these adds to their mean square errors."""
        misses = estimates - self.means
        return replace(
            self,
            means=estimates,
            variances=self.variances + misses**2,
            gap_variances=self.gap_variances + np.diff(misses) ** 2,
        )


def standardised(model: Model, population: np.ndarray, pictures: np.ndarray) -> Scores:
    """The scores of `pictures`, in the unit that the true scores of `population` set.

    The variances follow by the delta method: an error that shifts or stretches all the scores
    alike is no error in this unit.
    """
    size, (everyones, their_variances) = len(population), model.marginals(population)
    means, variances = model.marginals(pictures)

    def with_sum(weights: np.ndarray) -> tuple[np.ndarray, float]:
        """Each picture's covariance with a weighted sum over the population, and its variance."""
        own = weights @ _covariances(model, population, their_variances, population, weights)
        return _covariances(model, pictures, variances, population, weights), own

    with_mean, of_mean = with_sum(np.full(size, 1 / size))
    unit = np.sqrt(everyones.var() + their_variances.mean() - of_mean) if size > 1 else 1.0
    scores = (means - everyones.mean()) / unit
    with_stretch, of_stretch = with_sum((everyones - everyones.mean()) / unit / size)
    centred = np.maximum(variances - 2 * with_mean + of_mean, 0)
    errors = centred - scores * (2 * with_stretch - scores * of_stretch)
    gaps = variances[:-1] + variances[1:] - 2 * _with_next(model, pictures, variances)
    return Scores(
        scores,
        np.maximum(errors, _LEAST_SHARE * centred) / unit**2,
        np.maximum(gaps, 0) / unit**2,
        1 / unit,
        everyones.std() / unit,
    )


def _covariances(
    model: Model,
    pictures: np.ndarray,
    variances: np.ndarray,
    population: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Of each picture's score with the weighted sum of the population's."""
    names, which = np.unique(population, return_inverse=True)
    weights = np.append(np.bincount(which, weights), 0)  # The last serves the place −1.
    found = variances * weights[places_in(names, pictures)]
    if (covariance := model.belief.covariance) is not None:
        places = places_in(model.pictures, pictures)
        joint = covariance @ weights[places_in(names, model.pictures)]
        found[places >= 0] = joint[places[places >= 0]]
    return found


def _with_next(model: Model, pictures: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The covariance of each picture's score with that of the next."""
    found = np.where(pictures[:-1] == pictures[1:], variances[1:], 0)
    if (covariance := model.belief.covariance) is not None:
        places = places_in(model.pictures, pictures)
        both = (places[:-1] >= 0) & (places[1:] >= 0)
        found[both] = covariance[places[:-1][both], places[1:][both]]
    return found
