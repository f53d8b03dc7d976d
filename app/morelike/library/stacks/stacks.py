"""A whole collection's copies and bursts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry import chains, duplicates
from morelike.library.images import clip_ids
from morelike.library.library import Library
from morelike.library.stacks import bursts, copies, exposures
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import NO_ROW, Catalog, Ids
from morelike.storage.database import Transaction


@dataclass(frozen=True)
class Stacks:
    """Each method gives a number for each id, which those that belong together share."""

    library: Library
    db: Transaction
    collection: Collection
    catalog: Catalog  # Of the whole collection.

    def copies(self, ids: Ids) -> np.ndarray:
        """Identical, resized, compressed or turned."""
        return self._of(ids, self._copies())

    def bursts(self, ids: Ids) -> np.ndarray:
        """Frames of one scene with their copies. Near-duplicates count, whatever their times."""
        return self._of(ids, self._bursts())

    def chains(self, ids: Ids) -> np.ndarray:
        """Bursts, joined wherever any of their pictures are near-duplicates."""
        catalog, threshold = self.catalog, duplicates.threshold_for(self.collection.encoder)

        def join() -> np.ndarray:
            found = chains.chains_of(catalog.space, catalog.rows, catalog.twins, threshold)
            firsts = np.unique(found, return_index=True)[1][found]
            return chains.joined(self._bursts(), np.arange(len(found)), firsts)

        return self._of(ids, self._cached("chains", join))

    def around(self, image_id: int) -> dict[str, list[int]]:
        """The listed images that it belongs with, itself included, at each level."""
        ids = self.catalog.ids[self.catalog.listed]
        levels = {"exposure": self._exposures, "copies": self.copies, "burst": self.bursts}
        return {name: ids[of(ids) == of([image_id])[0]].tolist() for name, of in levels.items()}

    def _exposures(self, ids: Ids) -> np.ndarray:
        return np.array(exposures.shown_ids(self.db, self.collection.id, np.asarray(ids).tolist()))

    def _copies(self) -> np.ndarray:
        def join() -> np.ndarray:
            records, space = copies.records(self.library, self.collection), self.catalog.space
            rows = np.flatnonzero(records["is_known"] & (records["copy"] < len(records)))
            ends = (space.structure.rows_of(each) for each in (rows, records["copy"][rows]))
            return chains.joined(np.arange(len(space)), *ends)

        return self._cached("copies", join)

    def _bursts(self) -> np.ndarray:
        def join() -> np.ndarray:
            catalog, records = self.catalog, copies.records(self.library, self.collection)
            frames = bursts.neighbours(self.db, self.collection, catalog, records)
            alike = bursts.near_duplicates(self.collection, catalog, records)
            clips = catalog.rows_of(clip_ids(self.db, self.collection.id))
            alike = alike[~np.isin(alike, clips).any(axis=1)]
            return chains.joined(self._copies(), *np.vstack([frames, alike]).T)

        return self._cached("bursts", join)

    def _cached(self, level: str, by_row: Callable[[], np.ndarray]) -> np.ndarray:
        file = copies.file_of(self.library, self.collection)
        status = file.stat() if file.exists() else None
        written = status and (status.st_mtime_ns, status.st_size)
        return self.catalog.space.cached((level, self.collection.version, written), by_row)

    def _of(self, ids: Ids, by_row: np.ndarray) -> np.ndarray:
        """An image with no vector is alone."""
        rows = self.catalog.rows_of(ids)
        return np.where(rows == NO_ROW, len(by_row) + np.asarray(ids, int), by_row[rows])
