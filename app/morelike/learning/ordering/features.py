"""The features that the default learners weigh: what a picture shows, how it looks, and a hint."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry.space import Examples, Space, likeness_to_words
from morelike.learning.geometry.structure import Points
from morelike.learning.ordering.judgements import Judgements
from morelike.learning.ordering.kernel_shares import Shares
from morelike.learning.ordering.looks import Looks


@dataclass(frozen=True)
class Features:
    """Its direction, its smoothed direction, its looks, and last its likeness to the hint.

    Each part is scaled to its share, so every weight has a prior variance of 1.
    """

    shares: Shares
    looks: Looks | None
    of_looks: np.ndarray  # A factor for each of their columns.
    hinted: Callable[[Points], np.ndarray] | None
    prior_weights: np.ndarray  # Only the hint's has a mean other than 0.

    @classmethod
    def of(cls, space: Space, judgements: Judgements, shares: Shares) -> "Features":
        looks, hint = judgements.looks, judgements.hint
        of_looks = np.sqrt(shares.looks[looks.parts] if looks else [], dtype=np.float32)
        hinted = None if hint is None else likeness_to_words(space, hint)
        weights = np.zeros(2 * space.structure.dimensions + len(of_looks) + 1)
        weights[-1] = shares.hint_mean / shares.hint_deviation
        return cls(shares, looks, of_looks, hinted, weights)

    def __call__(self, examples: Examples) -> np.ndarray:
        points = examples.points
        looks = [self.of_looks * self.looks.of(examples.rows)] if self.looks else []
        directions = [self.shares.plain**0.5 * points.unit, self.shares.graph**0.5 * points.smooth]
        return np.column_stack([*directions, *looks, self._of_hint(points)])

    def scores(self, space: Space, weights: np.ndarray) -> np.ndarray:
        """Every row's features times the weights, without a copy of every vector."""
        width = space.structure.dimensions
        plain, smooth, looks = np.split(weights[:-1].astype(np.float32), [width, 2 * width])

        def of_points(points: Points) -> np.ndarray:
            shown = self.shares.plain**0.5 * (points.unit @ plain) + self.shares.graph**0.5 * (
                points.smooth @ smooth
            )
            return shown + weights[-1] * self._of_hint(points).astype(float)

        found = space.each_row(of_points)
        return found + self.looks.times(self.of_looks * looks) if self.looks else found

    def _of_hint(self, points: Points) -> np.ndarray:
        if self.hinted is None:
            return np.zeros_like(points.radius)
        return float(self.shares.hint_deviation) * self.hinted(points)
