"""How many pictures could still change sides, by the Gaussian process's own uncertainty."""

import math

import numpy as np
import scipy

from morelike.learning.geometry.regression import RIDGE
from morelike.learning.geometry.space import Space
from morelike.learning.relevance.gaussian_process import Posterior

_SPREAD = 0.3  # Scales the model's standard deviation, which overstates how far scores will move.
# The model is blind to a group of matches that is unlike all those found so far. The allowance for
# them is this times the square root of the unanswered pictures: 11 among 5,000.
_UNFOUND = 0.16
_MOST_KERNEL_VALUES = 100_000


def doubtful(space: Space, model: Posterior, rows: np.ndarray, weights: np.ndarray) -> float:
    """How many of the unanswered `rows` could change sides. Each stands for `weights` pictures."""
    return _on_the_wrong_side(space, model, rows, weights) + _UNFOUND * math.sqrt(weights.sum())


def _on_the_wrong_side(
    space: Space, model: Posterior, rows: np.ndarray, weights: np.ndarray
) -> float:
    margins, most = abs(model.scores[rows]), _MOST_KERNEL_VALUES // len(model.basis)
    # Those near the boundary all count. An even sample stands for the others.
    order = np.argsort(margins)
    stride = max(-(-len(order[most:]) // most), 1)
    near, far = order[:most], order[most + stride // 2 :: stride]
    chosen = np.concatenate([near, far])
    variances = 1 - np.square(model.explained(space, rows[chosen])).sum(axis=0)
    chances = scipy.special.ndtr(-margins[chosen] / (_SPREAD * np.sqrt(variances + RIDGE)))
    return float(chances @ np.concatenate([weights[near], stride * weights[far]]))
