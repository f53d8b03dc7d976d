"""Fits a few newer pictures into a prepared structure, without changing any point in it."""

from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry import duplicates
from morelike.learning.geometry.structure import NEIGHBOURS, OWN_SHARE, Structure, to_unit_length


@dataclass(frozen=True)
class AddedPoints:
    """For the first m rows after a structure's points: what the graph would have given them."""

    smooth: np.ndarray  # (m, d)
    twins: np.ndarray  # (m,): the first of each one's near-duplicates, as a row of a Space.

    def __len__(self) -> int:
        return len(self.twins)

    @classmethod
    def none(cls, structure: Structure) -> "AddedPoints":
        return cls(structure.points.smooth[:0].copy(), np.zeros(0, int))


def extended(
    structure: Structure, known: AddedPoints, vectors: np.ndarray, twin_threshold: float
) -> AddedPoints:
    """The points for all the newer `vectors`, of which the first are `known` already."""
    points, first = structure.points, len(structure.points)
    unit, rows = structure.plain_points(vectors).unit, first + np.arange(len(vectors))
    smooth = np.concatenate([known.smooth, unit[len(known) :]])
    twins = np.concatenate([known.twins, rows[len(known) :]])
    twin_threshold = duplicates.threshold_in(structure, twin_threshold)

    def at(row: int, prepared: np.ndarray, newer: np.ndarray) -> np.ndarray:
        return prepared[row] if row < first else newer[row - first]

    def neighbours(direction: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Their rows and cosines, the point's own included, and the cosine that a twin needs."""
        near, cosines = structure.cosines_around(direction)
        near, cosines = np.append(near, rows), np.append(cosines, unit @ direction)
        best = np.argsort(-cosines, kind="stable")[: NEIGHBOURS + 1]
        needed = duplicates.needed_cosine(cosines[best].min(), twin_threshold)
        return near[best], cosines[best], float(needed)

    for index in range(len(known), len(vectors)):
        near, cosines, needed = neighbours(unit[index])
        around = np.mean([at(row, points.smooth, smooth) for row in near if row != rows[index]], 0)
        smooth[index] = to_unit_length((OWN_SHARE * unit[index] + (1 - OWN_SHARE) * around)[None])
        # As in duplicates.twins_of, a point must be near the first of the group that it joins.
        for row in near[(cosines >= needed) & (near < rows[index])]:
            leader = int(at(row, structure.twins, twins))
            direction = at(leader, points.unit, unit)
            if direction @ unit[index] >= max(needed, neighbours(direction)[2]):
                twins[index] = leader
                break
    return AddedPoints(smooth, twins)
