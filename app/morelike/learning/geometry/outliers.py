"""How unlike the rest each picture of a set is."""

import numpy as np

from morelike.learning.geometry.space import Space
from morelike.learning.geometry.structure import in_chunks, sample_of

_NEIGHBOURS = 5
_COMPARED_WITH = 2000


def oddness(space: Space, rows: np.ndarray) -> np.ndarray:
    """For each of these distinct rows, from 0 to 2: its mean distance to the nearest others."""
    others = sample_of(rows, _COMPARED_WITH)
    if (count := min(_NEIGHBOURS, len(others) - 1)) < 1:
        return np.zeros(len(rows))
    directions, found = space.rows(others).points.unit, []
    for chunk in in_chunks(rows):
        distances = 1 - space.rows(chunk).points.unit @ directions.T
        distances[chunk[:, None] == others] = np.inf
        found.append(np.partition(distances, count - 1)[:, :count].mean(axis=1))
    return np.concatenate(found)
