"""Chooses the pictures whose answers most reduce a Gaussian process's uncertainty where it matters.

The criterion is the variance reduction of Cohn, "Neural network exploration using optimal
experiment design", 1996, applied to the pictures that could be on either side of a boundary.
"""

from collections.abc import Callable

import numpy as np
import scipy

from morelike.learning.geometry.regression import RIDGE
from morelike.learning.geometry.sorting import first
from morelike.learning.geometry.space import Examples, Measure, Space

_TARGETS = 400
_SHORTLIST = 100
_SPREAD = 0.45  # Scales the model's standard deviation, which overstates how far scores will move.
# The variance of a future answer. With the larger RIDGE, a batch's questions would be too alike.
_NOISE = 0.05
_MOST_CANDIDATES = 20_000
_MOST_KERNEL_VALUES = 1_200_000  # So there are fewer candidates once there are over 60 answers.


def most_informative(
    space: Space,
    basis: Examples,
    factor: np.ndarray,
    margins: np.ndarray,
    candidates: np.ndarray,
    size: int,
    random: np.random.Generator,
    kernel: Measure | None = None,
    extra_covariance: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> np.ndarray:
    """`size` of the candidate rows, the most useful first.

    `basis` and `factor` are a Regression's. `margins`, of shape (n,), says how far each row's
    score is from the nearest boundary. The kernel is by default the graph kernel.
    `extra_covariance` takes rows and their E, and gives F, of shape (f, rows), where FᵀF is a
    covariance that the model has besides the process's.
    """
    kernel = kernel or space.graph_kernel
    most = min(_MOST_CANDIDATES, _MOST_KERNEL_VALUES // max(len(basis), 1))
    if len(candidates) > most:  # Keep the least certain: those nearest the boundary.
        candidates = candidates[np.sort(np.argpartition(margins[candidates], most)[:most])]
    explained = factor @ space.columns(kernel, basis, candidates)
    variances = np.maximum(1 - np.einsum("kn,kn->n", explained, explained), 0)
    extra = extra_covariance(candidates, explained) if extra_covariance else explained[:0]
    variances += np.einsum("kn,kn->n", extra, extra)
    wrong_side = scipy.special.ndtr(-margins[candidates] / (_SPREAD * np.sqrt(variances + RIDGE)))
    uncertainty = np.maximum(wrong_side * (1 - wrong_side), 1e-300)
    drawn = random.choice(len(candidates), _TARGETS, p=uncertainty / uncertainty.sum())
    shortlist = np.union1d(drawn[:_SHORTLIST], first([-uncertainty], max(_SHORTLIST, size)))
    targets, draws = np.unique(drawn, return_counts=True)

    # The covariance is between the shortlist (axis 0) and the shortlist plus the targets (axis 1).
    rows, both = candidates[shortlist], np.concatenate([shortlist, targets])
    points = space.rows(candidates[both]).points
    covariance = kernel(points[: len(rows)], points).astype(float)
    covariance -= explained[:, shortlist].T @ explained[:, both]
    covariance += extra[:, shortlist].T @ extra[:, both]
    picks: list[int] = []
    for _ in range(size):
        noisy_variance = np.maximum(covariance.diagonal(), 0) + _NOISE
        gain = (
            uncertainty[shortlist]
            * (np.square(covariance[:, len(rows) :]) @ draws)
            / noisy_variance
        )
        gain[picks] = -1
        pick = int(np.argmax(gain))
        picks.append(pick)
        # Covariances do not depend on the answer, so update them now for the next pick.
        covariance -= np.outer(covariance[:, pick], covariance[pick]) / noisy_variance[pick]
    return rows[picks]
