"""Learns what the user looks for in a frame, from those that they have preferred to others.

It is a Bradley–Terry model. Its prior prefers the sharp and well exposed frame, so it needs no
answer, and a single exception does not overturn it.
"""

import numpy as np
import scipy

from morelike.learning.frames import faults

# The weights of the faults' amounts, of brightness and of contrast, and how sure each one is.
USUAL = (*[faults.WEIGHT] * len(faults.NAMES), 0.0, 0.0)
_SPREAD = np.array([*[1.2] * len(faults.NAMES), 0.6, 0.6])
_SPREAD_OF_CONTENT = 0.7  # For a vector of unit length.


def features(shots: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """A fault that is twice as bad hardly makes a frame less usable, hence the logarithm."""
    light = np.column_stack([shots["mean"], shots["contrast"]]).astype(float)
    return np.column_stack([np.log1p(amounts), np.nan_to_num(np.log((light + 5) / 100))])


def learn(
    plain: np.ndarray, content: np.ndarray, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The features' weights, and a direction among the vectors.

    Each row of `plain` and of `content` is that of a preferred frame, less that of the other.
    """
    design, start = np.hstack([plain * _SPREAD, content * _SPREAD_OF_CONTENT]), plain @ prior

    def cost_and_slope(shift: np.ndarray) -> tuple[float, np.ndarray]:
        margins = start + design @ shift
        cost = np.logaddexp(0, -margins).sum() + shift @ shift / 2
        return cost, shift - design.T @ scipy.special.expit(-margins)

    shift = scipy.optimize.minimize(
        cost_and_slope, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B"
    ).x
    direction = _SPREAD_OF_CONTENT * shift[len(prior) :]
    return prior + _SPREAD * shift[: len(prior)], direction.astype(np.float32)
