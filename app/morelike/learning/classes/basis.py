"""Keeps the cost of a fit bounded, however many answers there are."""

import numpy as np

from morelike.learning.classes.labels import Labels
from morelike.learning.geometry.regression import (
    Regression,
    drawn_evenly,
    draws_of,
    exactly,
    through_basis,
)
from morelike.learning.geometry.space import OUTSIDE, Examples, Space
from morelike.learning.geometry.structure import Points, to_unit_length

_LATEST, _EARLIER = 1000, 9000  # The most answers that are fitted.
_SMALLEST_BASIS, _LARGEST_BASIS = 400, 1000
_BASIS_PER_CLASS = 16
_MOST_KERNEL_VALUES = 40_000_000  # The columns of a larger basis would not stay in the cache.


def fitted_answers(labels: Labels) -> np.ndarray:
    """The indices of the latest answers, and of an even sample of the earlier ones."""
    every = np.arange(len(labels.rows))
    earlier = labels[every[:-_LATEST]]
    return np.concatenate(
        [drawn_evenly(earlier.classes, draws_of(earlier.rows), _EARLIER), every[-_LATEST:]]
    )


def regression_on(space: Space, examples: Examples, labels: Labels) -> Regression:
    used = int(np.count_nonzero(labels.answers))
    wanted = min(_BASIS_PER_CLASS * used, _LARGEST_BASIS, _MOST_KERNEL_VALUES // len(space))
    size = max(wanted, _SMALLEST_BASIS, used)
    if len(examples) <= size:
        return exactly(space.cluster_kernel, examples)
    return through_basis(space, space.cluster_kernel, examples, _centres(examples, labels, size))


def _centres(examples: Examples, labels: Labels, size: int) -> Examples:
    """Each answer joins the nearest of a few that are drawn from its class. Returns their means.

    They stand for the answers better than the drawn ones do, and most new answers move only one.
    """
    drawn, points = drawn_evenly(labels.classes, draws_of(labels.rows), size), examples.points
    nearest = np.empty(len(examples), int)
    for each in np.unique(labels.classes):
        own, members = drawn[labels.classes[drawn] == each], labels.classes == each
        nearest[members] = own[(points.unit[members] @ points.unit[own].T).argmax(axis=1)]
    nearest[drawn] = drawn
    groups = [nearest == centre for centre in drawn]
    unit, smooth = (
        to_unit_length(np.array([part[group].sum(axis=0) for group in groups]))
        for part in (points.unit, points.smooth)
    )
    return Examples(Points(unit, smooth, points.radius[drawn]), np.full(size, OUTSIDE))
