"""One data folder, opened: its database, its files, and what is kept in memory of them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock

from morelike.encoders import encoder_named
from morelike.encoders.base import Encoder, Words
from morelike.errors import Conflict, UserError, explain
from morelike.learning.geometry.sorting import first_of_each
from morelike.library import extras, images, lookup
from morelike.library.tables import Collection, Image, listed_images
from morelike.library.vectors.catalog import Catalog
from morelike.library.vectors.catalog_cache import Catalogs
from morelike.library.vectors.file import VectorFile
from morelike.library.vectors.record_files import RecordFiles
from morelike.names import escape, plain_words
from morelike.settings import Settings
from morelike.storage.connection import Database
from morelike.storage.database import Transaction, fetch

DATABASE = "morelike.sqlite"


class Library:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        try:
            (settings.data_dir / "locks").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                f"The data folder {settings.data_dir} cannot be used ({explain(error)}). "
                "Choose another with --data-dir."
            ) from error
        url = settings.database_url.get_secret_value() if settings.database_url else None
        self.database = Database(settings.data_dir / DATABASE, url)
        self._encoders: dict[str, Encoder] = {}
        self._catalogs = Catalogs()

    # These each read in a transaction of their own, for callers that need nothing else.
    def collection(self, collection_id: int) -> Collection:
        with self.database.read() as db:
            return fetch(db, Collection, collection_id)

    def collection_named(self, name: str) -> Collection:
        with self.database.read() as db:
            return lookup.named(db, name)

    def collections(self) -> Sequence[Collection]:
        with self.database.read() as db:
            return lookup.every(db)

    def image(self, image_id: int) -> Image:
        """With its collection, as picture_files.py needs it."""
        with self.database.read() as db:
            return images.with_collection(db, image_id)

    def encoder(self, name: str) -> Encoder:
        if name not in self._encoders:
            self._encoders.setdefault(name, encoder_named(name)(self.settings))
        return self._encoders[name]

    def encoder_for_query(self, collection: Collection) -> Encoder:
        if collection.encoder is None:
            raise UserError(
                f"“{collection.name}” holds imported vectors, so it has no encoder for words or "
                "outside pictures. Search with one of its own images."
            )
        self.check_revision(collection)
        return self.encoder(collection.encoder)

    def check_revision(self, collection: Collection) -> None:
        """Vectors from two revisions of an encoder cannot be compared, so refuse to mix them."""
        name, stored = collection.encoder, collection.encoder_revision
        if name is not None and stored != (installed := self.encoder(name).revision):
            way_out = "Scan it again, which encodes its pictures anew and keeps its answers."
            if collection.imported:
                way_out = "Import vectors from the new revision under another name."
            raise Conflict(
                f"“{collection.name}” was encoded with revision {stored} of {name}, and this "
                f"morelike has revision {installed}. {way_out}"
            )

    def read_words(self, collection: Collection, text: str) -> Words:
        self.settings.check_text_length(text)
        return self.encoder_for_query(collection).encode_words(escape(plain_words(text)))

    def home(self, collection_id: int) -> Path:
        """The folder of all that is stored about a collection outside the database."""
        return self.settings.data_dir / "collections" / str(collection_id)

    def vector_file(self, collection: Collection) -> VectorFile:
        return VectorFile(self.home(collection.id) / f"vectors-{collection.store}.f32")

    def store_files(self, collection: Collection, kind: str) -> RecordFiles:
        stem = self.home(collection.id) / f"{kind}-{collection.stores[kind].name}"
        return extras.files_at(stem, kind, collection.encoder)

    def has_whole_store(self, collection: Collection, kind: str) -> bool:
        """False if it has no such store, or if the files have been lost or cut short."""
        store = collection.stores.get(kind)
        return store is not None and self.store_files(collection, kind).count() >= store.held

    def stored(self, collection: Collection, kind: str) -> extras.Stored | None:
        """The collection's extras of one kind, or None while it has none that can be used."""
        store = collection.stores_in_use.get(kind)
        if store and store.held and self.has_whole_store(collection, kind):
            files = self.store_files(collection, kind)
            with suppress(FileNotFoundError):  # They have been deleted since we looked.
                return extras.Stored(store.name, files.records(store.held), files.rows(store.held))
        return None

    def lock(self, collection_id: int) -> FileLock:
        """Only its holder may index the collection, and write its vectors and generations."""
        return FileLock(self.settings.data_dir / "locks" / f"{collection_id}.lock")

    def live_rows(self, collection_id: int) -> np.ndarray:
        """Of the vector file, in the order of their images' ids.

        So what is prepared from them does not depend on the order in which they were encoded.
        """
        with self.database.read() as db:
            query = listed_images(collection_id).with_only_columns(Image.id, Image.row)
            ids, rows = images.in_bulk(db, query)
        rows = rows[np.argsort(ids)]
        return rows[first_of_each(rows)]

    def catalog(self, db: Transaction, collection: Collection) -> Catalog | None:
        """The catalog that matches what `db` sees, or None while there is no picture to search."""
        file, home = self.vector_file(collection), self.home(collection.id)
        return self._catalogs.get(db, collection, file, home)

    def close_outdated_files(self) -> None:
        """The disk space of a deleted file is free only when no process has it open."""
        self._catalogs.close_outdated(self.collections())
