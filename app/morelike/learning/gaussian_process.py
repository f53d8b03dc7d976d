"""The `auto` learner: a least-squares SVM on the graph kernel, read as a Gaussian process.

Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, chapters 2 and 8.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from morelike.learning.feedback import Feedback, Model, likeness_to_words
from morelike.learning.space import Space
from morelike.learning.structure import Points

RIDGE = 0.05
_OFFSET = -2.0  # Most pictures are not what the user wants, so no negative example is needed.
_WORDS_WEIGHT = 0.6
_LARGEST_BASIS = 600


@dataclass(frozen=True)
class Posterior(Model):
    explained: np.ndarray  # (k, n): cov(a, b) = K(a, b) − explained[:, a] · explained[:, b]

    @property
    def nbytes(self) -> int:
        return self.scores.nbytes + self.explained.nbytes

    def variances(self) -> np.ndarray:
        return np.maximum(1 - np.einsum("kn,kn->n", self.explained, self.explained), 0)

    def covariances(self, space: Space, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        prior = space.graph_kernel(space.rows(a).points, space.rows(b).points)
        return prior - self.explained[:, a].T @ self.explained[:, b]


def learn(space: Space, feedback: Feedback) -> Posterior:
    def offset(points: Points) -> np.ndarray:
        """What is believed before any answer. The answers correct it."""
        if feedback.words is None:
            return np.full(len(points), _OFFSET)
        return _OFFSET + _WORDS_WEIGHT * likeness_to_words(space, feedback.words)(points)

    examples, votes = feedback.examples(space)
    scores = space.each_row(offset).astype(float)
    if len(examples) == 0:
        return Posterior(scores, False, np.zeros((0, len(space)), np.float32))

    residuals = votes - offset(examples.points)
    if len(examples) <= _LARGEST_BASIS:
        basis = examples
        weights, factor = _solve(space.graph_kernel(basis.points, basis.points), residuals)
    else:
        basis = examples[_choose_basis(votes)]
        within = space.graph_kernel(basis.points, basis.points)
        across = space.graph_kernel(examples.points, basis.points)
        weights, factor = _solve_through_basis(within, across, residuals)

    columns = np.array(list(space.columns(space.graph_kernel, basis)))
    scores += weights.astype(np.float32) @ columns
    return Posterior(scores, len(feedback.rows) > 0, factor.astype(np.float32) @ columns)


def _solve(kernel: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights (K + ridge)⁻¹ y, and F with FᵀF = (K + ridge)⁻¹."""
    identity = np.eye(len(kernel))
    factor = np.linalg.inv(np.linalg.cholesky(kernel + RIDGE * identity))
    return factor.T @ (factor @ residuals), factor


def _solve_through_basis(
    within: np.ndarray, across: np.ndarray, residuals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The projected process: every answer counts, but cost grows only in step with them."""
    values, directions = linalg.eigh(within.astype(float))
    whiten = directions[:, values > 1e-4] / np.sqrt(values[values > 1e-4])
    features = across @ whiten
    strengths, axes = linalg.eigh(features.T @ features)
    strengths = np.maximum(strengths, 0)
    back = whiten @ axes
    weights = back @ (axes.T @ (features.T @ residuals) / (strengths + RIDGE))
    return weights, (back * np.sqrt(strengths / (strengths + RIDGE))).T


def _choose_basis(votes: np.ndarray) -> np.ndarray:
    """As many relevant examples as others, where there are enough, spread over the session."""
    # A picture's draw never changes, so one more answer changes the basis by one at most.
    place = np.random.default_rng(0).random(len(votes))
    for group in (votes > 0, votes <= 0):
        place[group] = np.argsort(np.argsort(place[group]))
    return np.sort(np.argsort(place, kind="stable")[:_LARGEST_BASIS])
