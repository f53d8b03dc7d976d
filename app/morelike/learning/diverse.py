"""Near the boundary, and at wide angles to each other. APAL's baseline SVM_al^div.

Brinker, "Incorporating diversity in active learning with support vector machines", 2003.
"""

from collections.abc import Callable

import numpy as np

from morelike.learning.feedback import Round, after_nearest_neighbours
from morelike.learning.space import squared_distances

_LAMBDA = 0.5


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    def cosines(row: int) -> np.ndarray:
        """K(x, x) is 1, so the kernel is the cosine."""
        return np.exp(-round.space.column(squared_distances, row)[round.candidates])

    nearest = np.zeros(len(round.candidates))
    for row in round.feedback.rows[round.trained_on :]:  # This batch's picks so far.
        nearest = np.maximum(nearest, cosines(row))
    margins = abs(round.batch_scores()[round.candidates])
    picks = kernel_angle(margins, lambda at: cosines(round.candidates[at]), round.size, nearest)
    return round.candidates[picks]


def kernel_angle(
    costs: np.ndarray,
    cosines: Callable[[int], np.ndarray],
    size: int,
    nearest: np.ndarray | float = 0.0,
) -> list[int]:
    """Each pick has the least λ · cost + (1 − λ) · its largest |cosine| to an earlier pick."""
    picks: list[int] = []
    for _ in range(size):
        total = _LAMBDA * costs + (1 - _LAMBDA) * nearest
        total[picks] = np.inf
        picks.append(int(np.argmin(total)))
        nearest = np.maximum(nearest, abs(cosines(picks[-1])))
    return picks
