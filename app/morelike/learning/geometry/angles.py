"""Picks a diverse batch: pictures at wide angles to each other in the kernel's feature space.

Brinker, "Incorporating diversity in active learning with support vector machines", 2003.
"""

from collections.abc import Callable

import numpy as np

_LAMBDA = 0.5


def kernel_angle(
    costs: np.ndarray,
    cosines: Callable[[int], np.ndarray],
    size: int,
    nearest: np.ndarray | float = 0.0,
) -> list[int]:
    """Greedily pick the index with the least λ · cost + (1 − λ) · max |cosine| to earlier picks."""
    picks: list[int] = []
    for _ in range(size):
        total = _LAMBDA * costs + (1 - _LAMBDA) * nearest
        total[picks] = np.inf
        picks.append(int(np.argmin(total)))
        nearest = np.maximum(nearest, abs(cosines(picks[-1])))
    return picks
