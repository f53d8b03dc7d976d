"""Puts a search's images in order, by their scores, labels and constraints, and draws the line."""

from dataclasses import dataclass, replace

import numpy as np

from morelike.lazy import lazy
from morelike.learning.geometry.sorting import first
from morelike.learning.relevance.constraints import log_chance_of_relevance

QUERY, RELEVANT, OPEN, NOT_RELEVANT = range(4)
_FEWEST_BEST = 10
_BEST_WHILE_UNKNOWN = 50


@dataclass(frozen=True)
class Ranking:
    """Each array has a value for each listed image, and indices are into them."""

    tiers: np.ndarray  # They come in turn. Only in OPEN does the line matter.
    merits: np.ndarray  # Within a tier, the highest first.
    ties: list[np.ndarray]  # Further keys, the lowest first. Then ids decide.
    line: float | None  # The merit that a match must pass, or None while that is unknown.
    leaders: np.ndarray | None = None  # The image whose tile each one shares, if any do.

    def first(self, count: int | None = None, among: np.ndarray | None = None) -> np.ndarray:
        """`among` is a mask."""
        keys = [self.tiers, -self.merits, *self.ties]
        if among is None:
            return first(keys, count)
        return np.flatnonzero(among)[first([key[among] for key in keys], count)]

    @lazy
    def matching(self) -> np.ndarray | None:
        if self.line is None:
            return None
        return (self.tiers < OPEN) | (self.tiers == OPEN) & (self.merits > self.line)

    @property
    def best(self) -> int:
        """How many from the top an attribute sorts. Sorting all would lose the search."""
        unknown = min(_BEST_WHILE_UNKNOWN, len(self.tiers) // 5)
        best = unknown if self.matching is None else int(self.matching.sum())
        return min(max(best, _FEWEST_BEST), int((self.tiers != NOT_RELEVANT).sum()))

    def with_matches(self, count: int) -> "Ranking":
        """The line moved to that place. It never parts equals, nor overrules an answer."""
        merits, count = self.merits[self.tiers == OPEN], count - int((self.tiers < OPEN).sum())
        if count <= 0 or len(merits) == 0:
            return replace(self, line=float(merits.max(initial=0)) + 1)
        last = -np.partition(-merits, min(count, len(merits)) - 1)[min(count, len(merits)) - 1]
        below = merits[merits < last]
        return replace(self, line=float((last + below.max()) / 2 if len(below) else last - 1))

    def grouped(self, groups: np.ndarray) -> "Ranking":
        """Images with one number, unless answered no, follow the best of them and rank as it."""
        numbers = 2 * groups + (self.tiers == NOT_RELEVANT)
        members = self.first(among=np.bincount(numbers)[numbers] > 1)
        _, best, which = np.unique(numbers[members], return_index=True, return_inverse=True)
        leaders, places = np.arange(len(groups)), np.zeros(len(groups), int)
        leaders[members], places[members] = members[best][which], np.arange(len(members))
        ties = [*(key[leaders] for key in self.ties), leaders, places]
        return Ranking(self.tiers[leaders], self.merits[leaders], ties, self.line, leaders)


def rank(
    scores: np.ndarray,
    groups: np.ndarray,
    fitness: np.ndarray | None,
    is_companion: np.ndarray,
    has_boundary: bool,
) -> Ranking:
    """`fitness` is the log-probability of meeting the constraints.

    Without constraints, the groups come in turn, each by score. With them, a relevant picture is
    only one whose relevance is certain, so it can fall behind others that fit better.
    """
    if fitness is None:
        return Ranking(groups, scores, [is_companion], 0.0 if has_boundary else None)
    chance = np.where(groups == OPEN, log_chance_of_relevance(scores), 0) + fitness
    line = np.log(0.5) if has_boundary else None
    return Ranking(np.maximum(groups, OPEN), chance, [groups, -scores, is_companion], line)
