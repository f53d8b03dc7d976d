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
# That would keep a rare concept from ever settling. So the allowance is smaller where next to
# nothing lies near the boundary, even by this wider spread.
_NEAR, _UNFOUND_FOR_EACH_NEAR = 0.45, 5
_MOST_KERNEL_VALUES = 100_000


def expected_errors(space: Space, model: Posterior, rows: np.ndarray, weights: np.ndarray) -> float:
    """How many of the unanswered `rows` could change sides. Each stands for `weights` pictures."""
    distances, counts = _from_the_boundary(space, model, rows, weights)
    wrong, near = (scipy.special.ndtr(-distances / each) @ counts for each in (_SPREAD, _NEAR))
    return float(wrong + min(_UNFOUND * math.sqrt(weights.sum()), _UNFOUND_FOR_EACH_NEAR * near))


def _from_the_boundary(
    space: Space, model: Posterior, rows: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Some of the rows' distances, in standard deviations, and how many each stands for."""
    margins, most = abs(model.scores[rows]), _MOST_KERNEL_VALUES // len(model.basis)
    # Those near the boundary all count. An even sample stands for the others.
    order = np.argsort(margins)
    stride = max(-(-len(order[most:]) // most), 1)
    near, far = order[:most], order[most + stride // 2 :: stride]
    chosen = np.concatenate([near, far])
    variances = 1 - np.square(model.explained(space, rows[chosen])).sum(axis=0)
    distances = margins[chosen] / np.sqrt(variances + RIDGE)
    return distances, np.concatenate([weights[near], stride * weights[far]])
