"""Soft constraints on a search: more of an attribute than a given picture, less, or the same.

After Kovashka, Parikh and Grauman, "WhittleSearch", 2012.
"""

from typing import Literal

import numpy as np
import scipy

Relation = Literal["more", "less", "same"]
_SOFTNESS = 0.15  # In standard deviations of the attribute's score.
_SAME_WIDTH = 0.25
_RELEVANCE_SOFTNESS = 0.5


def log_chance_of_meeting(
    scores: np.ndarray, typical: np.ndarray, reference: int, relation: Relation
) -> np.ndarray:
    """Each row's log-probability of meeting the constraint; 0 if `scores` give no order yet."""
    spread = scores[typical].std()
    if spread < 1e-9:
        return np.zeros(len(scores))
    gap = (scores - scores[reference]) / spread
    if relation == "same":
        return -0.5 * (gap / _SAME_WIDTH) ** 2
    return scipy.special.log_ndtr((gap if relation == "more" else -gap) / _SOFTNESS)


def log_chance_of_relevance(scores: np.ndarray) -> np.ndarray:
    return scipy.special.log_ndtr(scores / _RELEVANCE_SOFTNESS)
