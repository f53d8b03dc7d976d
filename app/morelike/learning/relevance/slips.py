"""Finds the answers that are probably slips, by what all the other answers predict for them.

The predictions are the leave-one-out ones of Rasmussen and Williams, "Gaussian Processes for
Machine Learning", 2006, section 5.4.2.
"""

import numpy as np

# In standard deviations. A wrong yes is the commoner slip, since most pictures are not relevant.
_BAR_FOR_YES, _BAR_FOR_NO = 0.7, 1.0
# A careful user is soon left in peace, and a hasty one is asked more readily.
_PER_CONFIRMED, _PER_CORRECTED, _MOST_LOWERED = 0.2, 0.25, 0.5


def excess(
    contradictions: np.ndarray, votes: np.ndarray, confirmed: int, corrected: int
) -> np.ndarray:
    """Above 0 for each answer that is worth a question. The counts are of earlier second looks."""
    record = max(_PER_CONFIRMED * confirmed - _PER_CORRECTED * corrected, -_MOST_LOWERED)
    return contradictions - np.where(votes > 0, _BAR_FOR_YES, _BAR_FOR_NO) - record
