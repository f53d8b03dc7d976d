"""How unlike the rest each picture of a set is: its distance to its nearest neighbours.

Angiulli and Pizzuti, "Fast outlier detection in high dimensional spaces", 2002.
"""

import numpy as np

from morelike.learning.geometry.space import Space
from morelike.learning.geometry.structure import in_chunks, sample_of

# With fewer neighbours, a handful of strays that resemble each other would not stand out.
_NEIGHBOURS = 20
_FEWEST_NEIGHBOURS = 5
# A large set is compared with a sample of itself, in which fewer neighbours reach as far.
_MOST_COMPARISONS = 25_000_000
_SMALLEST_SAMPLE = 500


def oddness(space: Space, rows: np.ndarray) -> np.ndarray:
    """For each of these distinct rows, from 0 to 2: its mean distance to the nearest others."""
    if len(rows) < 2:
        return np.zeros(len(rows))
    others = sample_of(rows, max(_MOST_COMPARISONS // len(rows), _SMALLEST_SAMPLE))
    count = max(_NEIGHBOURS * len(others) // len(rows), _FEWEST_NEIGHBOURS)
    count = min(count, max(len(others) // 4, 1))
    directions, found = space.rows(others).points.unit, []
    for chunk in in_chunks(rows):
        cosines = space.rows(chunk).points.unit @ directions.T
        sampled = np.flatnonzero(np.isin(chunk, others))
        cosines[sampled, np.searchsorted(others, chunk[sampled])] = -np.inf
        cosines.partition(-count)
        found.append(1 - cosines[:, -count:].mean(axis=1))
    return np.concatenate(found)
