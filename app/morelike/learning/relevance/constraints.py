"""Constraints on a search: more of an attribute than a given picture, less, or the same.

After Kovashka, Parikh and Grauman, "WhittleSearch", 2012. A constraint is met with a probability,
since the attribute's scores have errors. But no likeness to the query makes up for breaking one.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import scipy

Relation = Literal["more", "less", "same"]
EVEN_CHANCE = float(np.log(0.5))
_SOFTNESS = 0.15  # In standard deviations of the attribute's score.
_SAME_WIDTH = 0.25
_RELEVANCE_SOFTNESS = 0.5
_BROKEN = 1e6  # Far more than any learner's log-probabilities of relevance differ by.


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


def combined(log_chances: Sequence[np.ndarray]) -> np.ndarray:
    """Their sum, less a penalty that puts a row behind all others if it probably breaks any.

    The penalty is the same for one broken constraint as for ten. The probabilities order those
    rows, so a picture that narrowly misses a few does not fall to the end.
    """
    return np.sum(log_chances, axis=0) - _BROKEN * (np.min(log_chances, axis=0) < EVEN_CHANCE)


def log_chance_of_relevance(scores: np.ndarray) -> np.ndarray:
    return scipy.special.log_ndtr(scores / _RELEVANCE_SOFTNESS)
