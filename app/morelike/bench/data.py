"""A labelled collection, copied into a scratch library where simulated users can do no harm."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from morelike.encoders import DEFAULT_ENCODER
from morelike.errors import UserError
from morelike.exchange.vectors import row_paths, vector_import
from morelike.indexing.manage import demo, folders
from morelike.indexing.manage.import_drafts import Columns
from morelike.indexing.steps.recording import store_extras
from morelike.learning.geometry.structure import in_chunks
from morelike.library import lookup
from morelike.library.extras import EXTRAS, kinds_of
from morelike.library.library import Library
from morelike.library.tables import Collection, Image, Store, listed_images
from morelike.names import escape
from morelike.settings import Settings

CLASS = "class"
Index = Callable[[Library, int], object]  # Brings a collection up to date.
_FOLDERS_AS_CLASSES = (
    "The table has no “class” column, so each picture's folder is its class. "
    "If the table holds the classes, give their column that name."
)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """A folder of pictures, a file of vectors, or None for the demo."""

    path: Path | None = None
    table: Path | None = None
    encoder: str | None = None
    encoding: str | None = None  # Of the table.


@dataclass(frozen=True)
class Labelled:
    name: str
    library: Library  # The scratch one.
    collection_id: int
    ids: np.ndarray  # (n,), ascending
    columns: dict[str, list[str]]  # The table's, by lower-cased heading.
    encoding: str | None  # Of the table, and of any other that goes with it.
    warnings: dict[str, str]  # Each is given when its column is first read.

    def column(self, name: str) -> list[str]:
        if name.lower() not in self.columns:
            raise UserError(
                f"There is no column “{name}”. Choose one of: {', '.join(self.columns)}. Pictures "
                "need a folder for each class, or --table."
            )
        if warning := self.warnings.pop(name.lower(), None):
            _log.warning(warning)
        return self.columns[name.lower()]

    def groups(self, name: str, *, split: bool = False) -> dict[str, np.ndarray]:
        """The ids that have each value of the column, or each word of it if `split`."""
        found = defaultdict(list)
        for id, cell in zip(self.ids.tolist(), self.column(name), strict=True):
            for value in set(re.split(r"[\s,;|]+", cell) if split else [cell]) - {""}:
                found[value].append(id)
        return {value: np.array(found[value]) for value in sorted(found)}


def load(settings: Settings, source: Source, scratch: Library, index: Index) -> Labelled:
    if source.path is not None and source.path.is_file():
        name = f"{source.path.resolve().parent.name}/{source.path.name}"
        id = vector_import.import_vectors(
            scratch,
            source.path,
            "bench",
            source.table,
            encoder=source.encoder,
            encoding=source.encoding,
        ).id
    else:
        library, collection = encoded(settings, source, index)
        name = "/".join(collection.folders[0].root.parts[-2:]) if source.path else collection.name
        id, file_rows = _copy(library, collection, source, scratch)
        remark = _copy_extras(library, collection, file_rows, scratch, id)
        name += f" ({collection.encoder}{remark})"
    index(scratch, id)
    with scratch.database.read() as db:
        images = db.scalars(listed_images(id).order_by(Image.id)).all()
    rows = [image.details or {} for image in images]
    if source.path is not None and source.path.is_file() and not (source.table or any(rows)):
        raise UserError("Vectors need --table, with a “path” column and their labels.")
    if lacks_classes := not any(CLASS in row for row in rows):
        rows = [_folder_as_class(image.path) | row for image, row in zip(images, rows, strict=True)]
    headings = dict.fromkeys(heading for row in rows for heading in row)
    columns = {heading: [row.get(heading, "") for row in rows] for heading in headings}
    warnings = {CLASS: _FOLDERS_AS_CLASSES} if lacks_classes and source.table else {}
    ids = np.array([image.id for image in images])
    return Labelled(name, scratch, id, ids, columns, source.encoding, warnings)


def own_library(settings: Settings) -> Library:
    """Where benchmarks keep what they encode, apart from the user's collections."""
    return Library(settings.apart(settings.data_dir / "bench"))


def _folder_as_class(path: str) -> dict[str, str]:
    return {CLASS: path.rpartition("/")[0]} if "/" in path else {}


def encoded(settings: Settings, source: Source, index: Index) -> tuple[Library, Collection]:
    library = own_library(settings)
    if source.path is None:
        collection = demo.add_demo(library)
        if source.encoder not in (None, collection.encoder):
            raise UserError(
                f"The demo is encoded with {collection.encoder}. Leave --encoder out, or name a "
                "folder of pictures."
            )
    else:
        folder = folders.existing_folder(source.path)
        wanted = (escape(folder), source.encoder or DEFAULT_ENCODER)
        users = Library(settings)
        for known in users.collections():
            if (known.places, known.encoder) == (
                {"": wanted[0]},
                wanted[1],
            ) and known.state == "ready":
                return users, known
        name = f"{wanted[0][-180:]!r} {wanted[1]}"[-200:]
        collection = folders.add_folder(library, folder, name, wanted[1])
    index(library, collection.id)
    return library, library.collection(collection.id)


def _copy(
    library: Library, collection: Collection, source: Source, scratch: Library
) -> tuple[int, np.ndarray]:
    """The collection's vectors, in the order of the table or else of their paths.

    Return the copy's id and, for each of its rows, the row that it came from.
    """
    lookup.require_pictures(collection)
    with library.database.read() as db:
        query = listed_images(collection.id).with_only_columns(Image.path, Image.row)
        rows = dict(db.execute(query.order_by(Image.path)).all())
    images: list[Columns] = [{"path": path, "details": _demo_class(source, path)} for path in rows]
    if source.table is not None:
        root = collection.folders[0].root
        images = row_paths.from_table(source.table, source.encoding).as_images(root)
        if unknown := [image["path"] for image in images if image["path"] not in rows]:
            raise UserError(
                f"{len(unknown):,} paths of {source.table}, such as {unknown[0]!r}, are not "
                f"pictures below {collection.folder}. Mend or remove those rows."
            )
    taken = np.array([rows[image["path"]] for image in images])
    vectors = library.vector_file(collection).read(collection.rows)[taken]
    copy = vector_import.store(scratch, "bench", vectors, images, encoder=collection.encoder)
    origins = np.empty(copy.rows, int)
    origins[[image["row"] for image in images]] = taken
    return copy.id, origins


def _copy_extras(
    library: Library, collection: Collection, origins: np.ndarray, scratch: Library, copy_id: int
) -> str:
    """Return a remark for the report's title if extras that could be there are not."""
    remarks = []
    for kind in (kind for kind in kinds_of(collection.encoder) if not EXTRAS[kind].only_clips):
        is_on = kind != "regions" or scratch.settings.regions
        if not is_on or (stored := library.stored(collection, kind)) is None:
            remarks.append(f", no {kind}")
            continue
        slots = np.full(collection.rows, -1)
        slots[stored.rows] = np.arange(len(stored.rows))
        covered = np.flatnonzero(slots[origins] >= 0)
        with scratch.database.write() as db:
            copy = db.get_one(Collection, copy_id)
            copy.set_store(kind, Store(folders.new_store()))
            for rows in in_chunks(covered):
                records = zip(rows.tolist(), stored.records[slots[origins[rows]]], strict=True)
                store_extras(scratch, copy, {row: {kind: each.tobytes()} for row, each in records})
        if len(covered) < len(origins):
            remarks.append(f", {kind} for {len(covered):,} pictures only")
    return "".join(remarks)


def _demo_class(source: Source, path: str) -> dict[str, str] | None:
    return {CLASS: demo.digit_of(path)} if source.path is None else None
