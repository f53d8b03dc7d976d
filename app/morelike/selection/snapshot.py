"""The library at one moment. A request opens one, and hands it down to all that it calls."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Self

from morelike.library import lookup
from morelike.library.library import Library
from morelike.library.stacks.stacks import Stacks
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import Catalog
from morelike.selection.pictures import Pictures
from morelike.selection.value import Source
from morelike.storage.database import Transaction, fetch


class Lister(ABC):
    """All that a selection needs to know of a subject, which in turn works on a selection."""

    collection_id: int

    @classmethod
    @abstractmethod
    def find(cls, snapshot: "Snapshot", id: int | None) -> Self | None: ...

    @abstractmethod
    def pictures_of(self, source: Source) -> Pictures: ...


@dataclass(frozen=True)
class Snapshot:
    library: Library
    db: Transaction
    kinds: Mapping[str, type[Lister]]  # By name.
    opened: dict[tuple[str, int], Lister] = field(default_factory=dict)  # By kind and id.
    _catalogs: dict[int, Catalog | None] = field(default_factory=dict)

    def collection(self, collection_id: int) -> Collection:
        return fetch(self.db, Collection, collection_id)

    def catalog(self, collection: Collection) -> Catalog | None:
        """None while the collection has no picture to search."""
        if collection.id not in self._catalogs:
            self._catalogs[collection.id] = self.library.catalog(self.db, collection)
        return self._catalogs[collection.id]

    def stacks(self, collection: Collection) -> Stacks:
        if (catalog := self.catalog(collection)) is None:
            raise lookup.nothing_to_search(collection)
        return Stacks(self.library, self.db, collection, catalog)

    def afresh(self) -> AbstractContextManager["Snapshot"]:
        """The present moment, with the changes that have been made since this one."""
        return snapshot_in(self.library.database.read(), self.library, self.kinds)

    def writing(self) -> AbstractContextManager["Snapshot"]:
        """The present moment, to be changed. Other writers wait, so do slow work beforehand."""
        return snapshot_in(self.library.database.write(), self.library, self.kinds)


@contextmanager
def snapshot_in(
    transaction: AbstractContextManager[Transaction],
    library: Library,
    kinds: Mapping[str, type[Lister]],
) -> Iterator[Snapshot]:
    with transaction as db:
        snapshot = Snapshot(library, db, kinds)
        try:
            yield snapshot
        finally:
            snapshot.opened.clear()  # They refer back to it, and would keep its files open.
