"""How good each frame of a burst is: by its focus and exposure, and by what the user has kept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morelike.kinds.culls import originals
from morelike.kinds.culls.frames import Frames
from morelike.learning.frames import faults, taste
from morelike.library import images, plain_measures, shots
from morelike.library.tables import Collection
from morelike.selection.snapshot import Snapshot

_BEHIND_ALL = 1000


@dataclass(frozen=True)
class Measured:
    """Each array has an entry for each picture."""

    features: np.ndarray  # Those that a taste weighs. The amounts of the faults come first.
    could_reject: np.ndarray  # For each fault: whether it is bad in itself, and not only worse.
    is_beyond_dispute: np.ndarray  # For each fault.
    is_bracket: np.ndarray
    is_known: np.ndarray
    is_lesser_copy: np.ndarray
    alone: np.ndarray  # How good it is beside other scenes, as far as measures can tell.

    @property
    def nbytes(self) -> int:
        return 2 * self.features.nbytes

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return self.features @ weights - _BEHIND_ALL * self.is_lesser_copy

    def differences(self, pairs: np.ndarray) -> np.ndarray:
        return self.features[pairs[:, 0]] - self.features[pairs[:, 1]]


@dataclass(frozen=True)
class Merit:
    scores: np.ndarray  # They can be compared within a stack.
    weights: np.ndarray  # Of the features.
    liking: np.ndarray  # The part of the score that comes from what the picture shows.

    @property
    def nbytes(self) -> int:
        return 2 * self.scores.nbytes


def measured(snapshot: Snapshot, collection: Collection, frames: Frames) -> Measured:
    def measure() -> Measured:
        at, clips = catalog.positions(frames.ids), images.clip_ids(snapshot.db, collection.id)
        records = shots.at_rows(library, collection, catalog.file_rows[at])
        is_lesser_copy = originals.lesser_copies(snapshot, collection, frames)
        # One frame says little of a clip, and a small copy looks sharper than its original.
        records[is_left_out := np.isin(frames.ids, clips) | is_lesser_copy] = np.nan
        sharpness = plain_measures.of_images(library, collection, catalog, "sharpness")[at]
        return Measured(
            taste.features(records, faults.amounts(records, frames.stacks)),
            faults.could_reject(records),
            faults.beyond_dispute(records, sharpness),
            faults.in_brackets(records, frames.stacks),
            ~np.isnan(records["mean"]) | is_left_out,
            is_lesser_copy,
            np.nan_to_num(faults.quality_alone(records, sharpness)),
        )

    library, catalog = snapshot.library, frames.catalog
    stores = tuple(collection.stores_in_use.items())
    return catalog.space.cached(("measured", frames.key, stores), measure)


def learnt(
    frames: Frames, known: Measured, pairs: np.ndarray, earlier: Sequence[float] | None
) -> Merit:
    """`pairs` has the places of a frame that was kept, and of one that it was preferred to."""
    space, rows = frames.catalog.space, frames.catalog.rows_of(frames.ids)

    def learn() -> Merit:
        weights, liking = np.array(earlier or taste.USUAL), np.zeros(len(rows))
        if len(pairs):
            better, worse = (space.rows(rows[side]).points.unit for side in pairs.T)
            weights, direction = taste.learn(known.differences(pairs), better - worse, weights)
            liking = space.each_row(lambda points: points.unit @ direction)[rows]
        return Merit(known.scores(weights) + liking, weights, liking)

    evidence = hash((pairs.tobytes(), known.features.tobytes(), tuple(earlier or ())))
    return space.cached(("merit", frames.key, evidence), learn)


def to_take_along(lessons: np.ndarray, earlier: Sequence[float] | None) -> list[float]:
    """What the scenes showed is of no use in another shoot, so the features must explain all."""
    weights, _ = taste.learn(lessons, lessons[:, :0], np.array(earlier or taste.USUAL))
    return [*weights.tolist()]
