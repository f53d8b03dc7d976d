"""The order of a fit's images, and the line that parts its matches from the rest."""

from dataclasses import dataclass, replace

import numpy as np

from morelike.lazy import lazy
from morelike.learning.geometry.sorting import first

# OPEN is for images that have no answer, and KEPT for those of them that the user left above the
# line when placing it by hand.
QUERY, RELEVANT, KEPT, OPEN, NOT_RELEVANT = range(5)
_FEWEST_BEST = 10
_BEST_WHILE_UNKNOWN = 50


@dataclass(frozen=True)
class Ranking:
    """Each array has one value for each listed image. An index is a place in these arrays."""

    tiers: np.ndarray  # The lowest tier comes first. The line lies within the tier OPEN.
    scores: np.ndarray  # Within a tier, the highest first.
    ties: list[np.ndarray]  # Further sort keys, each ascending. After them, ids decide.
    line: float | None  # The score that a match must pass, or None while that is unknown.
    leaders: np.ndarray | None = None  # The image whose tile each one shares, if any do.

    def first(self, count: int | None = None, among: np.ndarray | None = None) -> np.ndarray:
        """The indices of the first `count` images, of those that the mask `among` lets in."""
        keys = [self.tiers, -self.scores, *self.ties]
        if among is None:
            return first(keys, count)
        return np.flatnonzero(among)[first([key[among] for key in keys], count)]

    @lazy
    def matching(self) -> np.ndarray | None:
        if self.line is None:
            return None
        return (self.tiers < OPEN) | (self.tiers == OPEN) & (self.scores > self.line)

    @property
    def best(self) -> int:
        """How many from the top an attribute sorts. Sorting all would lose the search."""
        unknown = min(_BEST_WHILE_UNKNOWN, len(self.tiers) // 5)
        best = unknown if self.matching is None else int(self.matching.sum())
        is_placed_by_hand = self.line == np.inf and best > 1
        fewest = 0 if is_placed_by_hand else _FEWEST_BEST
        return min(max(best, fewest), int((self.tiers != NOT_RELEVANT).sum()))

    def with_matches(self, count: int) -> "Ranking":
        """With the line after `count` images. It never parts equals, nor overrules an answer."""
        scores, count = self.scores[self.tiers == OPEN], count - int((self.tiers < OPEN).sum())
        if count <= 0 or len(scores) == 0:
            return replace(self, line=float(scores.max(initial=0)) + 1)
        last = -np.partition(-scores, min(count, len(scores)) - 1)[min(count, len(scores)) - 1]
        below = scores[scores < last]
        return replace(self, line=float((last + below.max()) / 2 if len(below) else last - 1))

    def with_kept(self, kept: np.ndarray) -> "Ranking":
        """With the line after the images in the mask `kept`, whatever their scores have become."""
        tiers = np.where(kept & (self.tiers == OPEN), KEPT, self.tiers)
        return replace(self, tiers=tiers, line=np.inf)

    def grouped(self, numbers: np.ndarray) -> "Ranking":
        """Images that have the same number share a tile, and take the rank of its best."""
        members = self.first(among=np.bincount(numbers)[numbers] > 1)
        _, best, which = np.unique(numbers[members], return_index=True, return_inverse=True)
        leaders, places = np.arange(len(numbers)), np.zeros(len(numbers), int)
        leaders[members], places[members] = members[best][which], np.arange(len(members))
        ties = [*(key[leaders] for key in self.ties), leaders, places]
        return Ranking(self.tiers[leaders], self.scores[leaders], ties, self.line, leaders)
