"""How many pictures could still change sides, by the Gaussian process's own uncertainty."""

import numpy as np
import scipy

from morelike.learning.geometry.regression import RIDGE
from morelike.learning.geometry.space import Space
from morelike.learning.relevance.gaussian_process import Posterior

# Wider than the selector's, so that a group of matches that is still unfound counts as well.
_SPREAD = 0.6
_MOST_KERNEL_VALUES = 100_000


def doubtful(space: Space, model: Posterior, rows: np.ndarray, weights: np.ndarray) -> float:
    """The sum, over `rows`, of each one's weight times its chance of being on the wrong side."""
    margins, most = abs(model.scores[rows]), _MOST_KERNEL_VALUES // len(model.basis)
    # Those near the boundary all count. An even sample stands for the others.
    order = np.argsort(margins)
    stride = max(-(-len(order[most:]) // most), 1)
    near, far = order[:most], order[most + stride // 2 :: stride]
    chosen = np.concatenate([near, far])
    variances = 1 - np.square(model.explained(space, rows[chosen])).sum(axis=0)
    chances = scipy.special.ndtr(-margins[chosen] / (_SPREAD * np.sqrt(variances + RIDGE)))
    return float(chances @ np.concatenate([weights[near], stride * weights[far]]))
