"""The library at one moment. A request opens one, and hands it down to all that it calls."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

from morelike.library.filters import Filters, ids_meeting
from morelike.library.library import Library
from morelike.library.tables import Album, Collection
from morelike.library.vectors.catalog import Catalog
from morelike.storage.database import Transaction, fetch

_NO_FILTERS = Filters()


@dataclass(frozen=True)
class Snapshot:
    library: Library
    db: Transaction
    kinds: Mapping[str, Any]  # The class of each kind of subject, so that one can use another.
    subjects: dict[object, Any] = field(default_factory=dict)  # Those opened, by kind and id.
    _catalogs: dict[int, Catalog | None] = field(default_factory=dict)

    def collection(self, collection_id: int) -> Collection:
        return fetch(self.db, Collection, collection_id)

    def album(self, album_id: int | None) -> Album | None:
        """The album that some settings name, unless they name none or it has been removed."""
        return None if album_id is None else self.db.get(Album, album_id)

    def catalog(self, collection: Collection, filters: Filters = _NO_FILTERS) -> Catalog | None:
        """None while the collection has no picture to search."""
        if collection.id not in self._catalogs:
            self._catalogs[collection.id] = self.library.catalog(self.db, collection)
        if (catalog := self._catalogs[collection.id]) is None:
            return None
        if (others := filters.without_album()).stored():
            whole = catalog
            catalog = whole.space.cached(
                ("filters", others.model_dump_json()),
                lambda: whole.only(ids_meeting(self.db, collection.id, others)),
            )
        if filters.album_id is None:
            return catalog
        album = self.album(filters.album_id)  # One that has been removed holds nothing.
        return catalog.only(album.ids if album else [])

    def writing(self) -> AbstractContextManager["Snapshot"]:
        """The present moment, to be changed. Other writers wait, so do slow work beforehand."""
        return snapshot_in(self.library.database.write(), self.library, self.kinds)


@contextmanager
def snapshot_in(
    transaction: AbstractContextManager[Transaction], library: Library, kinds: Mapping[str, Any]
) -> Iterator[Snapshot]:
    with transaction as db:
        snapshot = Snapshot(library, db, kinds)
        try:
            yield snapshot
        finally:
            snapshot.subjects.clear()  # They refer back to it, and would keep its files open.
