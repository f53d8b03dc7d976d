"""Caches the catalogs of recently used collections, and rereads only the images that changed."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from morelike.learning.geometry.cache import Cache
from morelike.learning.geometry.space import Block, Space, blocks_of, place
from morelike.learning.geometry.structure import Structure, rough_structure
from morelike.learning.ordering.graph_ranker import Belief
from morelike.learning.ordering.looks import Looks
from morelike.learning.ordering.ranker import Ranker
from morelike.learning.ordering.study.learned import LearnedModel
from morelike.library import images
from morelike.library.tables import Collection, Guest, Image
from morelike.library.vectors import generations
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.library.vectors.file import FLOAT, VectorFile
from morelike.storage.database import Transaction, in_parts

_OPEN_COLLECTIONS = 3
_OUTLINE_ALL_ROWS_UP_TO = 512
_ID, _ROW, _MISSING, _COMPANION, _VERSION = range(5)  # The columns of a cached catalog's table.
_COLUMNS = (
    Image.id,
    sa.func.coalesce(Image.row, NO_ROW),
    sa.cast(Image.missing, sa.Integer),
    sa.func.coalesce(Image.companion_of, 0),
    Image.version,
)


class Catalogs:
    """The open catalogs. They hold memory-mapped files, so unused ones are closed promptly."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[int, _CachedCatalog] = {}  # By collection id, the most recently used last.

    def get(
        self, db: Transaction, collection: Collection, file: VectorFile, home: Path
    ) -> Catalog | None:
        with self._lock:
            cached = self._open.pop(collection.id, None) or _CachedCatalog()
            self._open[collection.id] = cached
            unused = [self._open.pop(id) for id in list(self._open)[:-_OPEN_COLLECTIONS]]
        for other in unused:
            other.close_unless_current(None)
        return cached.catalog(db, collection, file, home)

    def close_outdated(self, collections: Sequence[Collection]) -> None:
        """Close the files of replaced generations, and of any collection that is not listed."""
        current = {collection.id: collection for collection in collections}
        with self._lock:
            opened = self._open
            self._open = {id: cached for id, cached in opened.items() if id in current}
        for id, cached in opened.items():
            cached.close_unless_current(current.get(id))


class _CachedCatalog:
    """Keeps one collection's latest catalog."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._table = np.zeros((0, 5), np.int64)  # A line for each image, in order of id.
        self._store, self._version = "", -1  # The collection's values when the table was read.
        self._generation: str | None = None
        self._catalog: Catalog | None = None
        self._geometry: tuple[object, Structure, Cache] | None = None

    def catalog(
        self, db: Transaction, collection: Collection, file: VectorFile, home: Path
    ) -> Catalog | None:
        with self._lock:
            if (collection.store, collection.version) != (self._store, self._version):
                self._table, self._catalog = self._read_changes(db, collection), None
                self._store, self._version = collection.store, collection.version
            if self._catalog is None or collection.generation != self._generation:
                self._catalog = self._assemble(db, collection, file, home)
                self._generation = collection.generation
            return self._catalog

    def close_unless_current(self, collection: Collection | None) -> None:
        with self._lock:
            files = collection and (collection.store, collection.generation)
            if files != (self._store, self._generation):
                self._close()

    def _close(self) -> None:
        if self._geometry is not None:
            self._geometry[2].close()  # Break the cycle between the cache and the catalogs in it.
        self._geometry = self._catalog = None

    def _read_changes(self, db: Transaction, collection: Collection) -> np.ndarray:
        """Match the table to `db`'s snapshot, which for a slow request may be an older version."""
        is_same_store = collection.store == self._store
        table, since = (self._table, self._version) if is_same_store else (self._table[:0], -1)
        too_new = table[table[:, _VERSION] > collection.version, _ID].tolist()
        wanted = [Image.version > since, *map(Image.id.in_, in_parts(too_new))]
        ours = sa.select(*_COLUMNS).where(Image.collection_id == collection.id)
        fresh = np.hstack([images.in_bulk(db, ours.where(which)) for which in wanted]).T
        kept = (table[:, _VERSION] <= collection.version) & ~np.isin(table[:, _ID], fresh[:, _ID])
        table = np.concatenate([table[kept], fresh])
        return table[np.argsort(table[:, _ID], kind="stable")]

    def _assemble(
        self, db: Transaction, collection: Collection, file: VectorFile, home: Path
    ) -> Catalog | None:
        table = self._table[self._table[:, _ROW] != NO_ROW, :_VERSION]
        if table[:, _MISSING].all():
            return None
        vectors = file.read(collection.rows)
        structure, cache = self._geometry_of(collection, vectors, home)
        # What was made for earlier versions keeps the files of vectors and of looks open.
        cache.forget((Catalog, Looks, Ranker, Belief, LearnedModel))
        added = generations.load_additions(home, collection, structure)
        blocks = blocks_of(structure, vectors, added.smooth, cache)
        table = np.column_stack([table, structure.rows_of(table[:, _ROW])])

        guests = db.execute(
            sa.select(Guest.image_id, Guest.vector)
            .where(Guest.collection_id == collection.id, Guest.encoding == collection.encoding)
            .order_by(Guest.id)
        ).all()
        if guests:
            outside = np.array([np.frombuffer(vector, FLOAT) for _, vector in guests])
            blocks.append(Block.of(("guests", len(guests)), place(structure, outside, cache)))
            more = [(id, NO_ROW, 1, 0, len(vectors) + at) for at, (id, _) in enumerate(guests)]
            table = np.concatenate([table, more])
            table = table[np.argsort(table[:, _ID], kind="stable")]

        ids, file_rows, missing, companion, rows = table.T.copy()
        live = np.flatnonzero(np.bincount(rows[missing == 0]))
        typical = None
        if cells := structure.cells:
            typical = live[: max(np.searchsorted(live, cells.sample.stop), 1)]
        twins, prepared = np.arange(len(vectors) + len(guests)), len(structure.points)
        twins[: len(structure.twins)] = structure.twins
        twins[prepared : prepared + len(added)] = added.twins
        space = Space(structure, blocks, live, cache, typical)
        return Catalog(ids, rows, file_rows, missing == 0, companion, twins[rows], space)

    def _geometry_of(
        self, collection: Collection, vectors: np.ndarray, home: Path
    ) -> tuple[Structure, Cache]:
        # Until there is a generation, a rough outline stands in for it. A new outline empties the
        # cache, so in all but small collections one is made only when the number of rows doubles.
        rows = len(vectors)
        outlined = rows if rows <= _OUTLINE_ALL_ROWS_UP_TO else 2 ** (rows.bit_length() - 1)
        key = (collection.store, collection.generation or outlined)
        if self._geometry is None or self._geometry[0] != key:
            self._close()
            prepared = generations.load(home, collection)
            self._geometry = key, prepared or rough_structure(vectors[:outlined]), Cache()
        return self._geometry[1:]
