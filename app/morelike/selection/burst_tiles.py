"""A list as the pages browse it, with each burst as one tile."""

from dataclasses import dataclass, field

import numpy as np

from morelike.learning.frames import faults
from morelike.library import images, shots
from morelike.library.stacks import exposures
from morelike.library.tables import Collection
from morelike.selection import resolving
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection

# Any other order is about the single frames, such as the blurriest.
_SORTS = ("added", "newest", "oldest", "name")


@dataclass(frozen=True)
class Tiles(resolving.Stretch):
    pictures: int  # In the whole list, with those that share a tile.
    frames: dict[int, int] = field(default_factory=dict)  # How many, by the id of the one shown.


@dataclass(frozen=True)
class _Stacked:
    ids: np.ndarray  # In the list's order.
    tiles: np.ndarray  # For each, the place of the first of its burst.

    @property
    def nbytes(self) -> int:
        return 2 * self.ids.nbytes


def stretch(
    snapshot: Snapshot, selection: Selection, limit: int, offset: int, *, stacked: bool
) -> Tiles:
    """A burst lies where its first frame does, and shows its best."""
    collection = snapshot.collection(selection.collection_id)
    if (found := _stacked(snapshot, collection, selection) if stacked else None) is None:
        plain = resolving.stretch(snapshot, selection, limit, offset, as_tiles=True)
        return Tiles(**vars(plain), pictures=plain.total)
    firsts = np.flatnonzero(found.tiles == np.arange(len(found.ids)))
    at = np.flatnonzero(np.isin(found.tiles, firsts[offset:][:limit]))
    ids, stacks = found.ids[at], np.searchsorted(at, found.tiles[at])
    catalog = snapshot.stacks(collection).catalog
    records = shots.at_rows(snapshot.library, collection, catalog.file_rows[catalog.positions(ids)])
    order = np.lexsort([np.log1p(faults.amounts(records, stacks)).sum(axis=1), stacks])
    _, best, counts = np.unique(stacks[order], return_index=True, return_counts=True)
    shown = ids[order[best]].tolist()
    return Tiles(
        len(firsts),
        images.with_ids(snapshot.db, collection.id, shown),
        offset + len(shown),
        len(found.ids),
        {id: count for id, count in zip(shown, counts.tolist(), strict=True) if count > 1},
    )


def frames_beside(snapshot: Snapshot, selection: Selection, image_id: int) -> list[int]:
    """The list's pictures that share that image's tile."""
    found = _stacked(snapshot, snapshot.collection(selection.collection_id), selection)
    if found is None or image_id not in found.ids:
        return [image_id]
    return found.ids[found.tiles == found.tiles[found.ids == image_id]].tolist()


def _stacked(snapshot: Snapshot, collection: Collection, selection: Selection) -> _Stacked | None:
    """None where every picture has its own tile. An album's are the user's own choice."""
    if selection.sort not in _SORTS or selection.filters.album_id or collection.state != "ready":
        return None
    if (catalog := snapshot.catalog(collection)) is None:
        return None
    if (stacks := snapshot.stacks(collection)).has_no_bursts:
        return None

    def stack() -> _Stacked:
        ids = catalog.ids[catalog.present & ~exposures.follows(catalog)]
        if selection != Selection(collection_id=collection.id):
            ids = np.array(resolving.resolve(snapshot, selection).shown_ids, int)
        _, firsts, which = np.unique(stacks.frames(ids), return_index=True, return_inverse=True)
        # Copies of a picture that is in no burst keep their own tiles, in their own folders.
        copies, tiles = stacks.copies(ids), firsts[which]
        is_burst = np.isin(tiles, tiles[copies != copies[tiles]])
        return _Stacked(ids, np.where(is_burst, tiles, np.arange(len(ids))))

    if selection.filters.among:  # It changes with every answer.
        return stack()
    return stacks.cached(f"tiles {selection.model_dump_json()}", stack)
