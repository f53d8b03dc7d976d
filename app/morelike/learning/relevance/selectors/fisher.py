"""The batch with the most Fisher information for kernel logistic regression. APAL's KLR_bmal.

Hoi, Jin, Zhu and Lyu, "Batch mode active learning and its application to medical image
classification", 2006. With w = π (1 − π), a batch S is grown greedily to lower

    Σ over x not in S of w_x / (δ + Σ over s in S of w_s K(x, s)²)
"""

import numpy as np
import scipy

from morelike.learning.geometry.space import squared_distances
from morelike.learning.relevance import svm
from morelike.learning.relevance.feedback import Round, after_nearest_neighbours

POOL = 500  # Only this many of the least certain candidates are considered.
_LAMBDA = 0.01
_DELTA = 0.01
_NEWTON_STEPS = 25


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    space, picked = round.space, round.feedback.rows[round.trained_on :]
    examples, votes = round.feedback.first(round.trained_on).examples(space)
    kernel = svm.of(round).kernel
    known = kernel(squared_distances(examples.points, examples.points))
    weights = logistic_weights(known, (votes + 1) / 2)
    scores = space.weighted_sum(squared_distances, examples, weights, kernel)

    certainty = abs(scores[round.candidates])
    pool = round.candidates[np.argsort(certainty, kind="stable")[: max(POOL, round.size)]]
    rows = np.concatenate([picked, pool])
    points = space.rows(rows).points
    w = scipy.special.expit(scores[rows]) * scipy.special.expit(-scores[rows])
    squares = kernel(2 * squared_distances(points, points))
    return rows[most_informative(w, squares, len(picked), round.size)]


def logistic_weights(kernel: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The α of f = K α with the least log loss + λ/2 αᵀKα, by Newton's method."""
    alpha = np.zeros(len(targets))
    for _ in range(_NEWTON_STEPS):
        p = scipy.special.expit(kernel @ alpha)
        curvature = (p * (1 - p))[:, None] * kernel + _LAMBDA * np.eye(len(p))
        step = np.linalg.solve(curvature, p - targets + _LAMBDA * alpha)
        alpha -= step
        if abs(step).max() < 1e-6:
            break
    return alpha


def most_informative(w: np.ndarray, squares: np.ndarray, taken: int, size: int) -> list[int]:
    """Greedily pick `size` more indices, given that the first `taken` are already in the batch."""
    batch, adds = list(range(taken)), w[:, None] * squares
    for _ in range(size):
        outside = w.copy()
        outside[batch] = 0
        ratios = outside / (_DELTA + adds[batch].sum(axis=0) + adds)
        left = ratios.sum(axis=1) - ratios.diagonal()
        left[batch] = np.inf
        batch.append(int(np.argmin(left)))
    return batch[taken:]
