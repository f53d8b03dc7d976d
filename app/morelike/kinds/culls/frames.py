"""A cull's pictures in their stacks, with all that is known of them before any answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from morelike.kinds.culls.schemas import NO_STARS, StackedBy
from morelike.library import images
from morelike.library.stacks import exposures
from morelike.library.tables import Collection, Image
from morelike.library.vectors.catalog import NO_ROW, Catalog, Ids
from morelike.selection.snapshot import Snapshot


@dataclass(frozen=True)
class Frames:
    """One entry for each picture, in order of id. A RAW file counts with its JPEG."""

    catalog: Catalog
    ids: np.ndarray
    stacks: np.ndarray  # Each is named by the place of its first picture.
    sizes: np.ndarray  # Of each picture's stack.
    stars: np.ndarray  # From a photo editor, or NO_STARS.
    is_picked: np.ndarray  # There too.
    is_rejected: np.ndarray
    key: object

    @property
    def nbytes(self) -> int:
        return 48 * len(self.ids)

    def places(self, ids: Ids) -> np.ndarray:
        """Of the pictures that these files belong to, or NO_ROW for a file that is not listed."""
        return _places(self.catalog, self.ids, ids)

    def most(self, values: np.ndarray) -> np.ndarray:
        """For each picture, the highest value in its stack."""
        highest = values.copy()
        np.maximum.at(highest, self.stacks, values)
        return highest[self.stacks]

    def is_best(self, scores: np.ndarray, among: np.ndarray) -> np.ndarray:
        """True for one picture of each stack that has any `among` them."""
        scores = np.where(among, scores, -np.inf)
        tied = np.flatnonzero(among & (scores == self.most(scores)))
        best = np.zeros(len(self.ids), bool)
        best[tied[np.unique(self.stacks[tied], return_index=True)[1]]] = True
        return best


def frames_of(
    snapshot: Snapshot,
    collection: Collection,
    catalog: Catalog,
    stacked_by: StackedBy,
    by_hand: Sequence[Sequence[int]],
) -> Frames:
    ids, found = (
        catalog.ids[catalog.present & ~exposures.follows(catalog)],
        snapshot.stacks(collection),
    )
    numbers = found.copies(ids) if stacked_by == "copies" else found.frames(ids, undated=True)
    places = _places(catalog, ids, [id for stack in by_hand for id in stack])
    own = -1 - np.repeat(np.arange(len(by_hand)), [*map(len, by_hand)])
    numbers[places[places != NO_ROW]] = own[places != NO_ROW]
    key = ("frames", catalog.key, collection.version, hash(numbers.tobytes()))

    def assemble() -> Frames:
        _, firsts, which, sizes = np.unique(numbers, True, True, True)
        marks = _from_editors(snapshot, collection, catalog, ids)
        return Frames(catalog, ids, firsts[which], sizes[which], *marks, key=key)

    return catalog.space.cached(key, assemble)


def _places(catalog: Catalog, shown: np.ndarray, ids: Ids) -> np.ndarray:
    place_of = np.full(len(catalog.ids) + 1, NO_ROW)  # The last is for an image with no vector.
    place_of[catalog.positions(shown)] = np.arange(len(shown))
    follows = np.flatnonzero(exposures.follows(catalog))
    place_of[follows] = place_of[catalog.positions(catalog.companion_of[follows])]
    return place_of[catalog.positions(ids)]


def _from_editors(
    snapshot: Snapshot, collection: Collection, catalog: Catalog, ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Editors mark a RAW file or its JPEG, so a picture has the best that either was given."""
    rating = sa.func.coalesce(Image.rating, 0)
    query = sa.select(Image.id, rating, sa.cast(Image.picked, sa.Integer))
    query = query.where(Image.collection_id == collection.id, (rating != 0) | Image.picked)
    marked, ratings, picks = images.in_bulk(snapshot.db, query)
    places = _places(catalog, ids, marked)
    ratings, picks, places = (each[places != NO_ROW] for each in (ratings, picks, places))
    stars, (is_picked, is_rejected) = np.full(len(ids), NO_STARS), np.zeros((2, len(ids)), bool)
    np.maximum.at(stars, places[ratings > 0], ratings[ratings > 0])
    is_picked[places[(picks > 0) & (ratings >= 0)]], is_rejected[places[ratings < 0]] = True, True
    return stars, is_picked & ~is_rejected, is_rejected
