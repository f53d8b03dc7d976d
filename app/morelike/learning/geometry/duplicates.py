"""Near-duplicates: pictures whose centred vectors have a cosine of at least a threshold.

Different pictures of one class come close to it, but only by being many. So a pair that is far
nearer to each other than to their other neighbours may fall a little short. A class of ten
pictures or fewer stands apart as a whole, so all its pairs get that allowance.
"""

import numpy as np

from morelike.learning.geometry.structure import Structure

# docs/benchmarks.md says how these were chosen, and gives their error rates.
_THRESHOLDS = {"siglip2": 0.94, "dinov2": 0.96, "classic": 0.98, "gist": 0.95, "pixels": 0.95}
DEFAULT_THRESHOLD = 0.96  # For other models and imported vectors, which nobody has measured.
# These two are ratios of distances, measured as 1 − cosine.
_APART = 5  # A pair stands apart if the farthest neighbours of both lie this many times as far.
_ALLOWANCE = 5 / 3  # Such a pair may be this many times as distant as the threshold allows.


def threshold_for(encoder: str | None) -> float:
    return _THRESHOLDS.get(encoder or "", DEFAULT_THRESHOLD)


def threshold_in(structure: Structure, threshold: float) -> float:
    """Vectors of a few numbers cannot show that two pictures are the same, so none reach it."""
    return np.inf if structure.is_lifted else threshold


def twins_of(
    unit: np.ndarray, cosines: np.ndarray, nearest: np.ndarray, threshold: float
) -> np.ndarray:
    """Group near-duplicates, and return the first point of each point's group.

    `nearest` and `cosines`, shape (n, k), are each point's neighbours, or −1 where it lacks some.
    A point must be near that first point itself, or gradual changes would chain into one group.
    """
    farthest = np.where(nearest >= 0, cosines, 1).min(axis=1)
    needed = needed_cosine(farthest, threshold)
    first = np.arange(len(nearest))
    earlier = (cosines >= needed[:, None]) & (nearest >= 0) & (nearest < first[:, None])
    for point in np.flatnonzero(earlier.any(axis=1)):
        leaders = first[nearest[point, earlier[point]]]
        surplus = unit[leaders] @ unit[point] - np.maximum(needed[leaders], needed[point])
        if surplus.max() >= 0:
            first[point] = leaders[surplus.argmax()]
    return first


def needed_cosine(farthest: np.ndarray, threshold: float) -> np.ndarray:
    """What a point's near-duplicate must reach, given the cosine of its farthest neighbour."""
    return np.clip(1 - (1 - farthest) / _APART, _with_allowance(threshold), threshold)


def are_near_duplicates(
    structure: Structure, one: np.ndarray, other: np.ndarray, threshold: float
) -> bool:
    """Of two raw vectors. A single pair is not one among many, so it gets the allowance."""
    left, right = structure.plain_points(np.array([one, other])).unit
    return np.array_equal(one, other) or bool(left @ right >= _with_allowance(threshold))


def _with_allowance(threshold: float) -> float:
    return 1 - (1 - threshold) * _ALLOWANCE
