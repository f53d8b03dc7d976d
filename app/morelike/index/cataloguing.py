"""Keeps a collection's catalog up to date, reading only the images that have changed."""

import itertools
import threading
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from morelike.collections.tables import Collection, Guest, Image
from morelike.index import generations
from morelike.index.catalog import NO_ROW, Catalog
from morelike.index.vectors import FLOAT, VectorFile
from morelike.learning.geometry.cache import Cache
from morelike.learning.geometry.space import Block, Space, blocks_of, place
from morelike.learning.geometry.structure import Structure, outline
from morelike.storage.database import Transaction

_OUTLINED_EXACTLY = 512


class Cataloguer:
    """Hold `lock` while calling it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._catalog: Catalog | None = None
        # The collection's store, version and generation.
        self._seen: tuple[str, int, str | None] = ("", -1, None)
        self._table = np.zeros((0, 4), np.int64)  # id, row, missing, companion; by id
        self._geometry: tuple[object, Structure, Cache] | None = None

    def catalog(
        self, db: Transaction, collection: Collection, file: VectorFile, home: Path
    ) -> Catalog | None:
        now = (collection.store, collection.version, collection.generation)
        if now != self._seen:
            table = self._read_changes(db, collection)
            self._catalog = self._assemble(db, collection, table, file, home)
            self._table, self._seen = table, now
        return self._catalog

    def _read_changes(self, db: Transaction, collection: Collection) -> np.ndarray:
        since = self._seen[1] if self._seen[0] == collection.store else -1
        changed = db.connection().execute(
            sa.select(
                Image.id,
                sa.func.coalesce(Image.row, NO_ROW),
                Image.missing,
                sa.func.coalesce(Image.companion_of, 0),
            ).where(Image.collection_id == collection.id, Image.version > since)
        )
        fresh = np.fromiter(itertools.chain.from_iterable(changed), np.int64).reshape(-1, 4)
        kept = self._table[~np.isin(self._table[:, 0], fresh[:, 0]) & (since >= 0)]
        table = np.concatenate([kept, fresh[fresh[:, 1] != NO_ROW]])
        return table[np.argsort(table[:, 0], kind="stable")]

    def _assemble(
        self,
        db: Transaction,
        collection: Collection,
        table: np.ndarray,
        file: VectorFile,
        home: Path,
    ) -> Catalog | None:
        if table[:, 2].all():
            return None
        vectors = file.read(collection.rows)
        structure, cache = self._geometry_of(collection, vectors, home)
        blocks = blocks_of(structure, vectors, cache)
        table = np.column_stack([table[:, 0], structure.rows_of(table[:, 1]), table[:, 2:]])

        guests = db.execute(
            sa.select(Guest.image_id, Guest.vector)
            .where(Guest.collection_id == collection.id, Guest.encoding == collection.encoding)
            .order_by(Guest.id)
        ).all()
        if guests:
            outside = np.array([np.frombuffer(vector, FLOAT) for _, vector in guests])
            blocks.append(Block.of(("guests", len(guests)), place(structure, outside, cache)))
            more = [(id, len(vectors) + at, 1, 0) for at, (id, _) in enumerate(guests)]
            table = np.concatenate([table, more])
            table = table[np.argsort(table[:, 0], kind="stable")]

        ids, rows, missing, companion = table.T.copy()
        live = np.flatnonzero(np.bincount(rows[missing == 0]))
        typical = None
        if cells := structure.cells:
            typical = live[: max(np.searchsorted(live, cells.sample.stop), 1)]
        twins, in_graph = rows.copy(), rows < len(structure.twins)
        twins[in_graph] = structure.twins[rows[in_graph]]
        space = Space(structure, blocks, live, cache, typical)
        return Catalog(ids, rows, missing == 0, companion, twins, space)

    def _geometry_of(
        self, collection: Collection, vectors: np.ndarray, home: Path
    ) -> tuple[Structure, Cache]:
        # An outline rests on a power of two of the rows, so that new ones seldom empty the cache.
        rows = len(vectors)
        outlined = rows if rows <= _OUTLINED_EXACTLY else 2 ** (rows.bit_length() - 1)
        key = (collection.store, collection.generation or outlined)
        if self._geometry is None or self._geometry[0] != key:
            prepared = generations.load(home, collection.generation)
            self._geometry = key, prepared or outline(vectors[:outlined]), Cache()
        return self._geometry[1:]
