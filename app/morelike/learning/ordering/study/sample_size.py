"""How many answers a study needs for a wanted precision.

The precision is the mean half-width of the 90% intervals from the votes alone, in standard units.
A score starts with a variance of 1, and each of its comparisons adds to the inverse of that.
"""

import math

import numpy as np

from morelike.learning.ordering.study.standard_scores import Z_90

USUAL_NOISE = 0.5
_FALL = 0.4  # Of a vote's information, with the square of the gap between its pictures.
# These two were fitted to simulated studies. The first is how much of a score's variance acts as
# further noise. The second is the variance of the chosen pairs' gaps, as a share of random pairs'.
_VARIANCE_AS_NOISE, _CLOSENESS = 1.7, 0.2


def information(gaps: np.ndarray) -> np.ndarray:
    """Close to the Fisher information of one vote, when the gap is in deviations of the noise."""
    return 2 / np.pi * np.exp(-_FALL * np.square(gaps))


def answers_for(precision: float, pictures: int, noise: float, *, at_random: bool = False) -> int:
    """`noise` is the deviation of a judge's view of a difference, in standard units."""
    variance = min(precision / Z_90, 1) ** 2
    seen, each = noise**2 + _VARIANCE_AS_NOISE * variance, 0.0
    for _ in range(10):
        # As a picture's close partners run out, its pairs become like random ones.
        used = 1 if at_random else min(each / max(pictures - 1, 1), 1)
        gaps = 2 * (1 - variance) * (_CLOSENESS + (1 - _CLOSENESS) * used**3)
        mean_information = 2 / math.pi / math.sqrt(1 + 2 * _FALL * gaps / seen)
        each = (1 / variance - 1) * seen / mean_information
    return math.ceil(each * pictures / 2)
