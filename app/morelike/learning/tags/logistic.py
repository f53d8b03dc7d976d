"""Many logistic regressions at once, on shared features and one feature of each one's own.

It is Newton's method with conjugate gradients: Lin, Weng and Keerthi, "Trust region Newton method
for large-scale logistic regression", 2008, with a line search in place of the trust region.
"""

from dataclasses import dataclass

import numpy as np

_NEWTON_STEPS, _INNER_STEPS, _HALVINGS = 15, 8, 12
_TOLERANCE = 1e-3  # Of what a further step would gain, in nats.
_TINY = 1e-20


@dataclass(frozen=True)
class Design:
    """Weights have shape (k, 1 + r): the first of each row is for the regression's own feature."""

    own: np.ndarray  # (k, m)
    shared: np.ndarray  # (r, m). It is fastest if its rows are orthogonal.

    def forward(self, weights: np.ndarray) -> np.ndarray:
        return weights[:, :1] * self.own + weights[:, 1:] @ self.shared

    def backward(self, values: np.ndarray) -> np.ndarray:
        return np.hstack([_dot(values, self.own), values @ self.shared.T])


def chances_of(logits: np.ndarray) -> np.ndarray:
    """NumPy's tanh is several times as fast as SciPy's expit, and cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def fit(design: Design, offsets: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """The likeliest weights under a standard normal prior. Votes are 1, −1, or 0 for none."""
    squares = Design(np.square(design.own), np.square(design.shared))
    weights = np.zeros((len(votes), 1 + len(design.shared)), np.float32)
    votes, logits = votes.astype(np.float32), offsets.astype(np.float32)
    counts = abs(votes)

    def loss(weights: np.ndarray, logits: np.ndarray) -> np.ndarray:
        against = -votes * logits
        each = np.maximum(against, 0) + np.log1p(np.exp(-abs(against)))
        return _dot(counts, each) + _dot(weights, weights) / 2

    for _ in range(_NEWTON_STEPS):
        wrong = chances_of(-votes * logits)
        downhill = design.backward(votes * wrong) - weights
        curvature = counts * wrong * (1 - wrong)
        step = _solved(design, curvature, 1 + squares.backward(curvature), downhill)
        sizes = (_dot(step, downhill) > _TOLERANCE).astype(np.float32)
        if not sizes.any():
            break
        change, before = design.forward(step), loss(weights, logits)
        for _ in range(_HALVINGS):
            is_worse = loss(weights + sizes * step, logits + sizes * change) > before + _TOLERANCE
            if not is_worse.any():
                break
            sizes[is_worse] /= 2
        weights, logits = weights + sizes * step, logits + sizes * change
    return weights


def _solved(
    design: Design, curvature: np.ndarray, diagonal: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Roughly the inverse of each regression's Hessian, times its row of `wanted`."""
    found, left, direction = np.zeros_like(wanted), wanted, wanted / diagonal
    size = _dot(left, direction)
    for _ in range(_INNER_STEPS):
        image = direction + design.backward(curvature * design.forward(direction))
        length = size / (_dot(direction, image) + _TINY)
        found, left = found + length * direction, left - length * image
        earlier, size = size, _dot(left, left / diagonal)
        direction = left / diagonal + size / (earlier + _TINY) * direction
    return found


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("km,km->k", a, b)[:, None]
