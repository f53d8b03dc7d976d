"""The ranking SVM with similarity, solved in the primal by Newton's method.

Parikh and Grauman, "Relative attributes", 2011; Chapelle, "Training a support vector machine in
the primal", 2007. This is equation 8 of the DEGAL paper, with a weight for each pair:

    ‖w‖² / 2C + Σ over ordered pairs of max(0, 1 − y w·d)² + Σ over equal pairs of (w·d)²
"""

from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.ordering.judgements import Pairs

_MOST_STEPS = 100


@dataclass(frozen=True)
class Problem:
    features: np.ndarray  # (k, d), of the labelled rows
    pairs: Pairs
    stretch: np.ndarray  # (p,): a pair's d is the difference of its features times this factor
    offsets: np.ndarray  # (k,): a fixed term that is added to each score

    def only(self, pairs: np.ndarray) -> "Problem":
        return Problem(self.features, self.pairs[pairs], self.stretch[pairs], self.offsets)

    def margins(self, w: np.ndarray) -> np.ndarray:
        return self.stretch * self.pairs.differences(self.features @ w + self.offsets)

    def curvature(self, counted: np.ndarray) -> np.ndarray:
        """Σ d dᵀ over the counted pairs, as XᵀLX with L a weighted Laplacian."""
        pairs, size = self.pairs, len(self.features)
        strengths = (pairs.weights * self.stretch**2)[counted]
        ends = (pairs.first[counted], pairs.second[counted])
        if len(strengths) <= size:  # So few pairs are quicker to sum directly.
            differences = self.features[ends[0]] - self.features[ends[1]]
            differences *= np.sqrt(strengths)[:, None]
            return differences.T @ differences
        degrees = sum(np.bincount(end, strengths, size) for end in ends)
        links = scipy.sparse.coo_array((strengths, ends), shape=(size, size))
        # A dense product is quicker, unless the matrix would be large.
        across = self.features.T @ ((links.toarray() if size <= 1500 else links) @ self.features)
        return (self.features.T * degrees) @ self.features - across - across.T


def in_own_span(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates (k, r) and an orthonormal basis (d, r) of the features, with r = min(k, d).

    The optimal w lies in the features' span, so k pictures need at most k unknowns.
    """
    if len(features) >= features.shape[1]:
        return features.astype(float), np.eye(features.shape[1])
    basis, coordinates = np.linalg.qr(features.T.astype(float))
    return coordinates.T, basis


def solve(problem: Problem, c: float, start: np.ndarray | None = None) -> np.ndarray:
    """Find the optimal w. It depends only on the final active pairs, and not on `start`."""
    signs = problem.pairs.signs
    w = np.zeros(problem.features.shape[1]) if start is None else start
    margins = problem.margins(w)
    for _ in range(_MOST_STEPS):
        active = signs * margins < 1  # The pairs with a loss. Equal pairs are always active.
        target = _least_squares(problem, c, active)
        target_margins = problem.margins(target)
        if np.array_equal(signs * target_margins < 1, active):
            return target
        before, step = _objective(problem, c, w, margins), 1.0
        while True:
            trial = w + step * (target - w), margins + step * (target_margins - margins)
            if _objective(problem, c, *trial) < before:
                break
            if (step := step / 2) < 1e-9:
                return w  # A pair lies exactly on its margin; nothing is left to gain.
        w, margins = trial
    return w


def _objective(problem: Problem, c: float, w: np.ndarray, margins: np.ndarray) -> float:
    signs = problem.pairs.signs
    losses = np.where(signs == 0, margins, np.maximum(0, 1 - signs * margins))
    return w @ w / (2 * c) + problem.pairs.weights @ losses**2


def _least_squares(problem: Problem, c: float, active: np.ndarray) -> np.ndarray:
    """Take one full Newton step: find the optimal w if only the `active` pairs had a loss."""
    pairs, size = problem.pairs, len(problem.features)
    wanted = pairs.signs - problem.stretch * pairs.differences(problem.offsets)
    pull = active * pairs.weights * problem.stretch * wanted
    per_picture = np.bincount(pairs.first, pull, size) - np.bincount(pairs.second, pull, size)
    hessian = problem.curvature(active) + np.eye(problem.features.shape[1]) / (2 * c)
    return np.linalg.solve(hessian, problem.features.T @ per_picture)
