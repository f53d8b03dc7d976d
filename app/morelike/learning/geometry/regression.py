"""Gaussian process regression on a space's kernel. Searches and classes both learn with it.

Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, chapters 2, 5 and 8.
Targets have shape (m,), or (m, t) to fit t sets of them with one solve.
"""

from dataclasses import dataclass

import numpy as np

from morelike.lazy import lazy
from morelike.learning.geometry.neighbours import members_of
from morelike.learning.geometry.space import OUTSIDE, Examples, Measure, Space

RIDGE = 0.15  # Large enough that one wrong answer does not bend the model far.
LARGEST_BASIS = 400
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # The fractions of its multiples are spread most evenly.
_JITTER = 1e-4  # Keeps a kernel matrix invertible though some pictures are nearly the same.


@dataclass(frozen=True)
class Regression:
    """The exact solution, whose basis holds all m examples."""

    basis: Examples  # k of the examples
    factor: np.ndarray  # (r, k). With E = factor @ K(basis, ·), cov(a, b) = K(a, b) − E_a · E_b.

    @property
    def nbytes(self) -> int:
        arrays = (each for each in vars(self).values() if isinstance(each, np.ndarray))
        return self.basis.points.nbytes + sum(array.nbytes for array in arrays)

    def weights(self, targets: np.ndarray) -> np.ndarray:
        """A picture's prediction is their sum, each times its kernel with one of the basis."""
        return self.factor.T @ (self.factor @ targets)

    def solved(self, targets: np.ndarray) -> np.ndarray:
        """(K + ridge)⁻¹ targets."""
        return self.weights(targets)

    def precisions(self) -> np.ndarray:
        """The diagonal of (K + ridge)⁻¹, shape (m,).

        If example i is left out, the others predict its target less solved[i] / precisions[i],
        with a variance of 1 / precisions[i].
        """
        return np.square(self.factor).sum(axis=0)

    def held_out_errors(self, targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """How far each of the (m, t) targets lies from what the other groups' examples predict."""
        solved = self.solved(targets)
        found = solved / self.precisions()[:, None]
        together = np.flatnonzero(np.bincount(groups)[groups] > 1)
        for members in (together[each] for each in members_of(groups[together])):
            found[members] = np.linalg.solve(self._precision_among(members), solved[members])
        return found

    def _precision_among(self, members: np.ndarray) -> np.ndarray:
        return self.factor[:, members].T @ self.factor[:, members]


@dataclass(frozen=True)
class _ThroughBasis(Regression):
    """The projected process approximation: it uses every example, at a cost linear in them."""

    across: np.ndarray  # (k, m), the kernel between the basis and the examples
    root: np.ndarray  # (k, k). The weights are rootᵀ root across targets.

    def weights(self, targets: np.ndarray) -> np.ndarray:
        return self.root.T @ (self.root @ (self.across @ targets))

    def solved(self, targets: np.ndarray) -> np.ndarray:
        return (targets - self.across.T @ self.weights(targets)) / RIDGE

    def precisions(self) -> np.ndarray:
        return (1 - np.einsum("mk,mk->m", self._projected, self._projected)) / RIDGE

    def _precision_among(self, members: np.ndarray) -> np.ndarray:
        projected = self._projected[members]
        return (np.eye(len(members)) - projected @ projected.T) / RIDGE

    @lazy
    def _projected(self) -> np.ndarray:
        """(m, k). Single precision is enough to judge an answer, and twice as quick."""
        return self.across.T.astype(np.float32) @ self.root.T.astype(np.float32)


def regress(space: Space, examples: Examples, groups: np.ndarray) -> Regression:
    """`groups`, of shape (m,), sorts the examples into groups that the basis samples evenly."""
    if len(examples) <= LARGEST_BASIS:
        return exactly(space.graph_kernel, examples)
    # The seed fixes each example's random number, so a new answer replaces at most one member.
    draws = np.random.default_rng(0).random(len(groups))
    basis = examples[drawn_evenly(groups, draws, LARGEST_BASIS)]
    return through_basis(space, space.graph_kernel, examples, basis)


def exactly(kernel: Measure, examples: Examples) -> Regression:
    matrix = kernel(examples.points, examples.points)
    return Regression(examples, _inverse_root(matrix + RIDGE * np.eye(len(matrix))))


def through_basis(space: Space, kernel: Measure, examples: Examples, basis: Examples) -> Regression:
    # The scores need the basis's columns anyway, and those hold the examples' values too.
    outside = examples.rows == OUTSIDE
    across = np.empty((len(basis), len(examples)))
    across[:, outside] = kernel(basis.points, examples.points[outside])
    across[:, ~outside] = space.columns(kernel, basis, examples.rows[~outside])

    identity = np.eye(len(basis))
    whiten = whitening(kernel, basis)
    root = _inverse_root(whiten @ (across @ across.T) @ whiten.T + RIDGE * identity)
    factor = np.linalg.cholesky((1 + _JITTER) * identity - RIDGE * root.T @ root).T @ whiten
    return _ThroughBasis(basis, factor, across, root @ whiten)


def whitening(kernel: Measure, basis: Examples) -> np.ndarray:
    """W, such that the columns of W @ K(basis, ·) are features whose products give the kernel."""
    return _inverse_root(kernel(basis.points, basis.points) + _JITTER * np.eye(len(basis)))


def draws_of(rows: np.ndarray) -> np.ndarray:
    """Pseudo-random numbers fixed by the row, so one more answer hardly changes a sample."""
    return rows * _GOLDEN_RATIO % 1


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    """R with RᵀR = matrix⁻¹."""
    return np.linalg.inv(np.linalg.cholesky(matrix))


def drawn_evenly(groups: np.ndarray, draws: np.ndarray, count: int) -> np.ndarray:
    """The `count` indices with the lowest `draws`, taken evenly from the groups."""
    place = draws.copy()
    for group in np.unique(groups):
        members = groups == group
        place[members] = np.argsort(np.argsort(place[members]))
    return np.sort(np.argsort(place, kind="stable")[:count])
