"""A whole collection's copies and bursts."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from zipfile import BadZipFile

import numpy as np
import sqlalchemy as sa

from morelike.encoders.base import Report, report_nothing
from morelike.learning.geometry import chains, duplicates
from morelike.learning.geometry.cache import Value
from morelike.library.images import among, clip_ids
from morelike.library.library import Library
from morelike.library.stacks import bursts, copies, exposures
from morelike.library.tables import Collection, Image
from morelike.library.vectors.catalog import NO_ROW, Catalog, Ids
from morelike.storage.database import Transaction, fetch
from morelike.storage.files import write_whole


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

    def frames(self, ids: Ids, *, undated: bool = False) -> np.ndarray:
        """Frames of one scene, moments apart, with their copies. The order of `undated` files can
        stand in for their times."""
        return self._of(ids, self._frames(undated))

    def bursts(self, ids: Ids) -> np.ndarray:
        """As `frames`, but near-duplicates count too, whatever their times."""
        return self._of(ids, self._bursts())

    def chains(self, ids: Ids) -> np.ndarray:
        """Bursts, joined wherever any of their pictures are near-duplicates."""
        catalog, threshold = self.catalog, duplicates.threshold_for(self.collection.encoder)

        def join() -> np.ndarray:
            found = chains.chains_of(catalog.space, catalog.rows, catalog.twins, threshold)
            firsts = np.unique(found, return_index=True)[1][found]
            return chains.joined(self._bursts(), np.arange(len(found)), firsts)

        return self._of(ids, self.cached("chains", join))

    @property
    def has_no_bursts(self) -> bool:
        return not len(self.cached("dated neighbours", lambda: self._neighbours()[0]))

    def in_order_taken(self, ids: Ids) -> np.ndarray:
        """Camera by camera. Pictures with no date go by their paths."""
        query = sa.select(Image.id).where(among(self.collection.id, ids))
        found = np.array(
            self.db.scalars(query.order_by(Image.camera, Image.taken_at, Image.path)).all()
        )
        return found[np.isin(found, ids)]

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

        return self.cached("copies", join)

    def _frames(self, undated: bool) -> np.ndarray:
        def join() -> np.ndarray:
            pairs = np.vstack(self._neighbours()[: 1 + undated])
            return chains.joined(self._copies(), *map(self.catalog.rows_of, pairs.T))

        return self.cached(f"frames {undated}", join)

    def _neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """They are kept in a file, since finding them takes longer than a page may."""
        file, state = self.library.home(self.collection.id) / "bursts.npz", repr(self._state)
        with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(file) as stored:
            if stored["state"] == state:
                return stored["dated"], stored["undated"]
        records = copies.records(self.library, self.collection)
        dated, undated = bursts.neighbours(self.db, self.collection, self.catalog, records)
        np.savez(content := io.BytesIO(), state=state, dated=dated, undated=undated)
        with suppress(OSError):  # They can be found again.
            write_whole(file, content.getvalue(), durable=False)
        return dated, undated

    def _bursts(self) -> np.ndarray:
        def join() -> np.ndarray:
            catalog, records = self.catalog, copies.records(self.library, self.collection)
            alike = bursts.near_duplicates(self.collection, catalog, records)
            clips = catalog.rows_of(clip_ids(self.db, self.collection.id))
            alike = alike[~np.isin(alike, clips).any(axis=1)]
            return chains.joined(self._frames(undated=False), *alike.T)

        return self.cached("bursts", join)

    @property
    def _state(self) -> object:
        """It changes whenever the stacks may."""
        file = copies.file_of(self.library, self.collection)
        status = file.stat() if file.exists() else None
        written = status and (status.st_mtime_ns, status.st_size)
        return self.collection.version, self.collection.generation, written

    def cached(self, name: str, compute: Callable[[], Value]) -> Value:
        """For whatever follows from the stacks."""
        return self.catalog.space.cached((name, self._state), compute)

    def _of(self, ids: Ids, by_row: np.ndarray) -> np.ndarray:
        """An image with no vector is alone."""
        rows = self.catalog.rows_of(ids)
        return np.where(rows == NO_ROW, len(by_row) + np.asarray(ids, int), by_row[rows])


def find(library: Library, collection_id: int, report: Report = report_nothing) -> None:
    """Bring the copies and the bursts up to date, so that no request has to."""
    copies.find(library, collection_id, report)
    with library.database.read() as db:
        collection = fetch(db, Collection, collection_id)
        if (catalog := library.catalog(db, collection)) is not None:
            Stacks(library, db, collection, catalog).frames([])
