"""Finds the answers that are probably wrong, by what all the other answers predict for them.

The predictions are the leave-one-out ones of Rasmussen and Williams, "Gaussian Processes for
Machine Learning", 2006, section 5.4.2.

The learner weighs all answers alike. Discounting these would gain .01 to .02 of MAP when one answer
in ten is wrong, but it would also discount an exception that is meant. So they are asked again.
"""

import numpy as np

# In standard deviations. A wrong yes is the commoner mistake, since most pictures are not relevant.
_THRESHOLD_FOR_YES, _THRESHOLD_FOR_NO = 0.7, 1.0
# The threshold rises for each answer that the user confirms, and falls for each one corrected.
_PER_CONFIRMED, _PER_CORRECTED, _MOST_LOWERED = 0.2, 0.25, 0.5


def suspicion(
    contradictions: np.ndarray, votes: np.ndarray, confirmed: int, corrected: int
) -> np.ndarray:
    """Above 0 for each answer that is worth a question. The counts are of earlier second looks."""
    adjustment = max(_PER_CONFIRMED * confirmed - _PER_CORRECTED * corrected, -_MOST_LOWERED)
    return contradictions - np.where(votes > 0, _THRESHOLD_FOR_YES, _THRESHOLD_FOR_NO) - adjustment
