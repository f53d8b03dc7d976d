"""The `auto` learner: a least-squares SVM on the graph kernel, read as a Gaussian process.

Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, chapters 2 and 8.
"""

from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry.space import OUTSIDE, Examples, Space, likeness_to_words
from morelike.learning.relevance.feedback import Feedback, Model

RIDGE = 0.15  # Large enough that one wrong answer does not bend the model far.
_OFFSET = -2.0  # Most pictures are not what the user wants, so no negative example is needed.
_OFFSET_WITH_WORDS, _WORDS_WEIGHT = -1.5, 0.4
# Added to every score: the offset lowers unanswered pictures, so too few would count as matches.
LEAN = 0.1
_LARGEST_BASIS = 400
_JITTER = 1e-4  # Keeps a kernel matrix invertible though some pictures are nearly the same.


@dataclass(frozen=True)
class Posterior(Model):
    basis: Examples  # k of the examples
    factor: np.ndarray  # (r, k)

    @property
    def nbytes(self) -> int:
        return self.scores.nbytes + self.basis.points.nbytes + self.factor.nbytes

    def explained(self, space: Space, rows: np.ndarray) -> np.ndarray:
        """E, of shape (r, rows), with cov(a, b) = K(a, b) − E[:, a] · E[:, b]."""
        return self.factor @ space.columns(space.graph_kernel, self.basis, rows)


def learn(space: Space, feedback: Feedback) -> Posterior:
    examples, votes = feedback.examples(space)
    # Start from the prior mean. The answers are fitted as residuals from it.
    offset = _OFFSET if feedback.words is None else _OFFSET_WITH_WORDS
    scores, residuals = np.full(len(space), offset + LEAN), votes - offset
    if feedback.words is not None:
        likeness = likeness_to_words(space, feedback.words)
        similarities = space.cached(
            ("words", feedback.words.tobytes()), lambda: space.each_row(likeness)
        )
        scores += _WORDS_WEIGHT * similarities
        residuals -= _WORDS_WEIGHT * likeness(examples.points)
    if len(examples) == 0:
        return Posterior(scores, False, examples, np.zeros((0, 0), np.float32))
    if len(examples) <= _LARGEST_BASIS:
        basis = examples
        weights, factor = _solve(space.graph_kernel(basis.points, basis.points), residuals)
    else:
        basis = examples[_choose_basis(votes)]
        within = space.graph_kernel(basis.points, basis.points)
        # The scores need the basis's columns anyway, and those hold the examples' values too.
        outside = examples.rows == OUTSIDE
        across = np.empty((len(basis), len(examples)))
        across[:, outside] = space.graph_kernel(basis.points, examples.points[outside])
        across[:, ~outside] = space.columns(space.graph_kernel, basis, examples.rows[~outside])
        weights, factor = _solve_through_basis(within, across, residuals)
    scores += space.weighted_sum(space.graph_kernel, basis, weights)
    return Posterior(scores, len(feedback.rows) > 0, basis, factor.astype(np.float32))


def _solve(kernel: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights (K + ridge)⁻¹ y, and F with FᵀF = (K + ridge)⁻¹."""
    factor = _inverse_root(kernel + RIDGE * np.eye(len(kernel)))
    return factor.T @ (factor @ residuals), factor


def _solve_through_basis(
    within: np.ndarray, across: np.ndarray, residuals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The projected process approximation: it uses every answer, at a cost linear in them."""
    identity = np.eye(len(within))
    whiten = _inverse_root(within + _JITTER * identity)
    root = _inverse_root(whiten @ (across @ across.T) @ whiten.T + RIDGE * identity)
    inverse = root.T @ root
    weights = whiten.T @ (inverse @ (whiten @ (across @ residuals)))
    return weights, np.linalg.cholesky((1 + _JITTER) * identity - RIDGE * inverse).T @ whiten


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    """R with RᵀR = matrix⁻¹."""
    # SciPy has a quicker inverse, but its threads would fight NumPy's for the cores.
    return np.linalg.inv(np.linalg.cholesky(matrix))


def _choose_basis(votes: np.ndarray) -> np.ndarray:
    """Sample the examples at random, half of them relevant if there are enough of each kind."""
    # The seed fixes each example's random number, so a new answer replaces at most one member.
    place = np.random.default_rng(0).random(len(votes))
    for group in (votes > 0, votes <= 0):
        place[group] = np.argsort(np.argsort(place[group]))
    return np.sort(np.argsort(place, kind="stable")[:_LARGEST_BASIS])
