"""Picks the best few with variety: each time, the best score less a penalty for likeness.

After Carbonell and Goldstein, "The use of MMR, diversity-based reranking for reordering documents
and producing summaries", 1998. Here the penalty grows steeply as two pictures become alike, so a
near-duplicate is passed over long before a picture that merely shares the subject.
"""

import numpy as np

from morelike.learning.geometry.sorting import first, first_of_each

_FULL_PENALTY = 6.0  # In standard deviations of the scores, for each unit of −log(1 − cosine²).
_MOST_ALIKE = 0.9999
_SPARE = 1000


def shortlist(scores: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Indices of the best of each group, the best first: ample to pick `count` from."""
    size = wanted = 2 * count + _SPARE
    while True:
        ranked = first([-scores], size)
        leaders = ranked[first_of_each(groups[ranked])]
        if len(leaders) >= wanted or size >= len(scores):
            return leaders[:wanted]
        size *= 4


def varied(
    merits: np.ndarray, unit: np.ndarray, taken: np.ndarray, count: int, variety: float
) -> np.ndarray:
    """Indices of up to `count` of n candidates, to go with those already `taken`.

    `merits` (n,) are in standard deviations. `unit` (n, d) and `taken` (t, d) are directions.
    """
    likeness = (unit @ taken.T).max(axis=1, initial=0)
    merits, picks = merits.copy(), list[int]()
    for _ in range(min(count, len(merits))):
        penalty = -np.log1p(-np.square(np.minimum(likeness, _MOST_ALIKE)))
        picks.append(pick := int(np.argmax(merits - variety * _FULL_PENALTY * penalty)))
        merits[pick], likeness = -np.inf, np.maximum(likeness, unit @ unit[pick])
    return np.array(picks, int)
