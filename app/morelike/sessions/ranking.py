"""Puts a search's images in order, from their scores, labels, constraints and sorting."""

from dataclasses import dataclass

import numpy as np

from morelike.learning.constraints import log_chance_of_relevance

QUERY, RELEVANT, OPEN, NOT_RELEVANT = range(4)
_FEWEST_BEST = 10
_BEST_WHILE_UNKNOWN = 50


@dataclass(frozen=True)
class Ranking:
    order: np.ndarray  # Positions of the listed images, the best first.
    matches: int | None
    best: int  # How many from the top an attribute sorts.

    def sorted_by(self, strengths: np.ndarray) -> "Ranking":
        """The best by falling `strengths`, and then the rest. Sorting all would lose the search."""
        best, rest = self.order[: self.best], self.order[self.best :]
        order = np.concatenate([best[np.argsort(-strengths[best], kind="stable")], rest])
        return Ranking(order, self.matches, self.best)


def rank(
    listed: np.ndarray,
    scores: np.ndarray,
    groups: np.ndarray,
    fitness: np.ndarray | None,
    has_boundary: bool,
) -> Ranking:
    """`listed` are positions in the other arrays. `fitness` is the constraints' log-probability.

    Without constraints, the groups come in turn, each by score. With them, a relevant picture is
    only one whose relevance is certain, so it can fall behind others that fit better.
    """
    scores, groups = scores[listed], groups[listed]
    keys = [-scores, groups]  # The last key decides first. Sorting is stable, so ties go by id.
    matching = (groups < OPEN) | (groups == OPEN) & (scores > 0)
    if fitness is not None:
        chance = np.where(groups == OPEN, log_chance_of_relevance(scores), 0) + fitness[listed]
        keys += [-chance, groups == NOT_RELEVANT]
        matching = (groups != NOT_RELEVANT) & (chance > np.log(0.5))
    matches = int(matching.sum()) if has_boundary else None
    best = min(_BEST_WHILE_UNKNOWN, len(listed) // 5) if matches is None else matches
    best = min(max(best, _FEWEST_BEST), int((groups != NOT_RELEVANT).sum()))
    return Ranking(listed[np.lexsort(keys)], matches, best)
