"""The selectors of a tagger, by the names that users give."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry.sorting import first
from morelike.learning.geometry.space import Space

_SHORTLIST, _SAMPLE = 200, 600
_ALIKE = 4  # The kernel's power. A high one spares all but the pictures that are much alike.


@dataclass(frozen=True)
class Round:
    """Everything that a selector needs to choose one batch of questions."""

    space: Space
    candidates: np.ndarray  # Rows that may be asked about; never empty.
    doubt: np.ndarray  # For each candidate.
    size: int  # At most as many as there are candidates.
    random: np.random.Generator


def _most_in_doubt(round: Round) -> np.ndarray:
    """The most doubt, summed over the tags. A picture like an earlier one of the batch has less."""
    # Until something tells the pictures apart, their order is left to chance.
    order = round.random.permutation(len(round.candidates))
    best = order[first([-round.doubt[order]], max(_SHORTLIST, round.size))]
    rows, doubt = round.candidates[best], round.doubt[best].astype(float)
    points, picks = round.space.rows(rows).points, list[int]()
    # An answer also teaches about the pictures that are much alike, so those with many come first.
    sample = round.candidates[order[:_SAMPLE]]
    alike = round.space.graph_kernel(points, round.space.rows(sample).points) ** _ALIKE
    doubt *= np.sqrt(1 + len(order) * (alike * (rows[:, None] != sample)).mean(axis=1))
    for _ in range(round.size):
        doubt[picks] = -1
        picks.append(pick := int(doubt.argmax()))
        likeness = round.space.graph_kernel(points[pick : pick + 1], points)[0]
        doubt *= np.maximum(1 - likeness**_ALIKE, 0)
    return rows[picks]


def _at_random(round: Round) -> np.ndarray:
    return round.random.choice(round.candidates, round.size, replace=False)


SELECTORS: dict[str, Callable[[Round], np.ndarray]] = {"auto": _most_in_doubt, "random": _at_random}
DEFAULT_SELECTORS = {"auto": "auto"}
