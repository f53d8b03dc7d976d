"""Makes a collection from the user's own vectors, or brings one up to date."""

import os
import posixpath
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from morelike.collections import lookup
from morelike.collections.tables import Collection, Image, PassedOver
from morelike.encoders import encoder_named
from morelike.errors import Conflict, UserError, explain
from morelike.exchange.spreadsheet import read_table
from morelike.index.library import Library
from morelike.index.vectors import VectorFile, fingerprint
from morelike.ingest import folders
from morelike.ingest.scanning import stamp_of
from morelike.learning.geometry.structure import to_unit_length
from morelike.media import decoding, raw
from morelike.names import checked_name, escape, unescape
from morelike.storage.database import Transaction, fetch

_CHUNK = 8192
Columns = dict[str, Any]  # Of one image.


def import_vectors(
    library: Library,
    file: Path,
    name: str,
    table: Path | None = None,
    root: Path | None = None,
    encoder: str | None = None,
) -> Collection:
    """All or nothing. The collection still has to be prepared, by an Indexer."""
    with library.database.read() as db:
        lookup.free_name(db, checked_name(name))
    root = root and folders.existing_folder(root)
    vectors, images = _read(file, table, root, encoder)
    without_picture = _find_pictures(images, root) if root else {}
    return store(library, checked_name(name), vectors, images, encoder, root, without_picture)


def store(
    library: Library,
    name: str,
    vectors: np.ndarray,
    images: list[Columns],
    encoder: str | None,
    root: Path | None = None,
    without_picture: Mapping[str, str] = {},
) -> Collection:
    collection = Collection(
        name=name,
        folder=root and escape(root),
        imported=True,
        encoder=encoder,
        encoder_revision=encoder and encoder_named(encoder).revision,
        store=folders.new_store(),
        state="preparing",
    )
    # Written aside first, so that a running server never waits for a long copy.
    draft = VectorFile(library.settings.data_dir / f"import-{collection.store}.part")
    try:
        draft.create(vectors.shape[1], encoder, collection.encoder_revision)
        collection.rows = _append_distinct(draft, 0, {}, _chunks(vectors, encoder), images)
        with library.database.write() as db:
            lookup.free_name(db, name)
            db.add(collection)
            db.flush()
            _insert(db, collection.id, images, without_picture)
            shutil.rmtree(library.home(collection.id), ignore_errors=True)  # From a failed try.
            draft.move_to(library.vector_file(collection).path)
    finally:
        draft.path.unlink(missing_ok=True)
    return collection


def update(
    library: Library,
    file: Path,
    name: str,
    table: Path | None = None,
    root: Path | None = None,
    encoder: str | None = None,
) -> Collection:
    """Add rows, and replace those whose path is known. Ids, and so answers, stay."""
    id = library.collection_named(name).id
    with library.lock(id):
        collection = library.collection(id)
        if not collection.imported:
            raise Conflict(f"“{name}” is a folder's collection. Update it with “morelike index”.")
        if encoder not in (None, collection.encoder):
            raise Conflict(
                f"“{name}” was imported with {collection.encoder or 'no encoder'}, not {encoder}. "
                "Leave --encoder out, or import under another name."
            )
        if encoder is not None:
            library.check_revision(collection)
        known_root = collection.root if collection.folder and table else None
        root = folders.existing_folder(root) if root else known_root
        vectors, images = _read(file, table, root, collection.encoder)
        target = library.vector_file(collection)
        if vectors.shape[1] != (length := target.read(collection.rows).shape[1]):
            raise UserError(
                f"The vectors of {file} have {vectors.shape[1]} numbers, and those of “{name}” "
                f"have {length}. Import them under another name."
            )
        without_picture = _find_pictures(images, root) if root else {}
        with library.database.read() as db:
            if root and root != known_root:
                folders.require_files_in(db, collection, root)
            columns = sa.select(Image.id, Image.path, Image.fingerprint, Image.row)
            stored = db.execute(columns.where(Image.collection_id == id, ~Image.guest)).all()
        ids = {path: image_id for image_id, path, _, _ in stored}
        if root and collection.folder is None:  # Paths were stored as they were typed.
            ids = {_relative(root, path) or path: image_id for path, image_id in ids.items()}
        rows = {mark: row for _, _, mark, row in stored if mark is not None and row is not None}
        chunks = _chunks(vectors, collection.encoder)
        total = _append_distinct(target, collection.rows, rows, chunks, images)
        with library.database.write() as db:
            collection = fetch(db, Collection, id)
            version = collection.next_version()
            for image in images:
                image["version"] = version
            if replaced := [i | {"id": ids[i["path"]]} for i in images if i["path"] in ids]:
                db.execute(sa.update(Image), replaced)
            paths = {image["path"] for image in images}
            for note in db.scalars(sa.select(PassedOver).where(PassedOver.collection_id == id)):
                if note.path in paths:
                    db.delete(note)
            db.flush()
            _insert(db, id, [i for i in images if i["path"] not in ids], without_picture)
            collection.folder = escape(root) if root else collection.folder
            collection.rows = total
            folders.mark_due(collection)
            return collection


def _insert(
    db: Transaction, collection_id: int, images: list[Columns], without_picture: Mapping[str, str]
) -> None:
    for start in range(0, len(images), _CHUNK):
        some = [{"collection_id": collection_id, **i} for i in images[start : start + _CHUNK]]
        db.execute(sa.insert(Image), some)
    db.add_all(
        PassedOver(collection_id=collection_id, path=path, reason=reason)
        for path, reason in without_picture.items()
    )


def _read(
    file: Path, table: Path | None, root: Path | None, encoder: str | None
) -> tuple[np.ndarray, list[Columns]]:
    vectors = _load(file)
    if encoder is not None and vectors.shape[1] != encoder_named(encoder).dimensions:
        raise UserError(
            f"The vectors of {file} have {vectors.shape[1]} numbers, and those of {encoder} have "
            f"{encoder_named(encoder).dimensions}. Check --encoder."
        )
    if table is None:
        if root is not None:
            raise UserError("--root needs --table, whose “path” column names each row's picture.")
        return vectors, [{"path": str(row)} for row in range(len(vectors))]
    images = read_paths(table, root)
    if len(images) != len(vectors):
        raise UserError(
            f"The table {table} has {len(images)} rows, but there are {len(vectors)} vectors. "
            "It needs one row for each vector, in the same order."
        )
    return vectors, images


def _load(file: Path) -> np.ndarray:
    try:
        vectors = np.lib.format.open_memmap(file, "r")
    except OSError as error:
        raise UserError(f"{file} cannot be read ({explain(error)}). Check its path.") from None
    except (ValueError, EOFError) as error:
        raise UserError(
            f"{file} is not a whole .npy file of numbers ({error}). Write it with numpy.save."
        ) from None
    if vectors.ndim != 2 or vectors.size == 0:
        raise UserError(
            f"{file} has the shape {vectors.shape}. It needs two dimensions, with a row for each "
            "picture and at least one number in it."
        )
    if vectors.dtype.kind not in "fiub":
        raise UserError(f"{file} holds {vectors.dtype}, not real numbers. Save it as float32.")
    for start in range(0, len(vectors), _CHUNK):
        with np.errstate(over="ignore"):
            chunk = np.asarray(vectors[start : start + _CHUNK], np.float32)
        if len(bad := np.flatnonzero(~np.isfinite(chunk).all(axis=1))):
            raise UserError(
                f"Row {start + bad[0]} of {file} (counting from 0) holds NaN, infinity, or a "
                "number too large for float32. Mend or remove such rows."
            )
    return vectors


def read_paths(table: Path, root: Path | None) -> list[Columns]:
    records = read_table(table, "path")
    lines: dict[str, int] = {}
    images = []
    for record in records:
        where = f"Line {record.line} of {table}"
        details = dict(record.cells)
        path = details.pop("path")
        if root is None or "\\" not in path or not os.path.isfile(root / unescape(path)):
            path = path.replace("\\", "/")
        if not path or "\0" in path:
            raise UserError(f"{where} has no valid path. Give each row one.")
        if root is not None:
            if (relative := _relative(root, path)) is None:
                raise UserError(f"{where} names {path!r}, which is not below {root}. Check --root.")
            path = relative
        if lines.setdefault(path, record.line) != record.line:
            raise UserError(f"{where} repeats {path!r} from line {lines[path]}. Paths must differ.")
        images.append({"path": path, "details": details or None})
    return images


def _relative(root: Path, path: str) -> str | None:
    full = Path(os.path.realpath(path) if os.path.isabs(path) else root / posixpath.normpath(path))
    if not full.is_relative_to(root) or ".." in full.parts:
        return None
    return full.relative_to(root).as_posix()


def _find_pictures(images: list[Columns], root: Path) -> dict[str, str]:
    """Fill in each image's size and type. Gives the reasons of those that have no picture."""
    reasons = {}
    for image in images:
        path = root / unescape(image["path"])
        try:
            status = path.stat()
            if not path.is_file():
                raise decoding.Unreadable("It is not a file.")
            with raw.open_picture(path) as file:
                image.update(asdict(decoding.read_header(file)))
            image.update(size=status.st_size, mtime_ns=stamp_of(status))
        except (OSError, decoding.Unreadable) as error:
            cause = f"{explain(error)}." if isinstance(error, OSError) else error
            reasons[image["path"]] = f"{cause} Its vector is searched, and its tile shows its name."
    if len(reasons) == len(images):
        raise UserError(
            f"None of the table's paths, such as {images[0]['path']!r}, is a picture below "
            f"{root}. Check --root."
        )
    return reasons


def _chunks(vectors: np.ndarray, encoder: str | None) -> Iterator[np.ndarray]:
    # A model's vectors are often saved as they come, and queries must be on the same scale.
    normalise = encoder is not None and encoder_named(encoder).has_unit_length
    for start in range(0, len(vectors), _CHUNK):
        chunk = np.asarray(vectors[start : start + _CHUNK], np.float32)
        if normalise:
            lengths = np.linalg.norm(chunk.astype(float), axis=1, keepdims=True)
            chunk = np.where(abs(lengths - 1) < 1e-5, chunk, to_unit_length(chunk.astype(float)))
        yield chunk


def _append_distinct(
    target: VectorFile,
    stored: int,
    rows: dict[int, int],
    chunks: Iterator[np.ndarray],
    images: list[Columns],
) -> int:
    """Store each vector that `rows` lacks, give every image its row, and count the file's rows."""
    remaining = iter(images)
    for chunk in chunks:
        new: list[int] = []
        for index, vector in enumerate(chunk):
            mark = fingerprint(vector)
            if mark not in rows:
                rows[mark] = stored + len(new)
                new.append(index)
            next(remaining).update(row=rows[mark], fingerprint=mark)
        target.append(stored, chunk[new])
        stored += len(new)
    return stored
