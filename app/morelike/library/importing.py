"""Makes a collection from the user's own vectors."""

import os
import posixpath
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from morelike.errors import UserError, explain
from morelike.library import collections, decoding
from morelike.library.library import Library
from morelike.library.names import checked_name, escape, unescape
from morelike.library.spreadsheet import read_table
from morelike.library.tables import Collection, Image, PassedOver
from morelike.library.vectors import VectorFile, fingerprint

_CHUNK = 8192


def import_vectors(
    library: Library, file: Path, name: str, table: Path | None = None, root: Path | None = None
) -> Collection:
    """All or nothing. The collection still has to be prepared, by an Indexer."""
    name = checked_name(name)
    with library.database.read() as db:
        collections.free_name(db, name)
    vectors = _load(file)
    if root is not None and table is None:
        raise UserError("--root needs --table, whose “path” column names the picture of each row.")
    root = root and collections.existing_folder(root)
    images: list[dict[str, Any]] = (
        _read_paths(table, len(vectors), root)
        if table
        else [{"path": str(row)} for row in range(len(vectors))]
    )
    without_picture = _find_pictures(images, root) if root else {}

    collection = Collection(
        name=name,
        folder=root and escape(root),
        imported=True,
        store=collections.new_store(),
        state="preparing",
    )
    # Written aside first, so that a running server never waits for a long copy.
    draft = VectorFile(library.settings.data_dir / f"import-{collection.store}.part")
    try:
        collection.rows = _copy_distinct(file, vectors, images, draft)
        with library.database.write() as db:
            collections.free_name(db, name)
            db.add(collection)
            db.flush()
            db.execute(sa.insert(Image), [{"collection_id": collection.id, **i} for i in images])
            db.add_all(
                PassedOver(collection_id=collection.id, path=path, reason=reason)
                for path, reason in without_picture.items()
            )
            shutil.rmtree(library.home(collection.id), ignore_errors=True)  # From a failed try.
            draft.move_to(library.vector_file(collection).path)
    finally:
        draft.path.unlink(missing_ok=True)
    return collection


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
    return vectors


def _read_paths(table: Path, rows: int, root: Path | None) -> list[dict[str, Any]]:
    records = read_table(table, "path")
    if len(records) != rows:
        raise UserError(
            f"The table {table} has {len(records)} rows, but there are {rows} vectors. "
            "It needs one row for each vector, in the same order."
        )
    lines: dict[str, int] = {}
    images = []
    for record in records:
        where = f"Line {record.line} of {table}"
        details = dict(record.cells)
        path = details.pop("path").replace("\\", "/")
        if not path or "\0" in path:
            raise UserError(f"{where} has no valid path. Give each row one.")
        if root is not None:
            path = _below(root, path, where)
        if lines.setdefault(path, record.line) != record.line:
            raise UserError(f"{where} repeats {path!r} from line {lines[path]}. Paths must differ.")
        images.append({"path": path, "details": details or None})
    return images


def _below(root: Path, path: str, where: str) -> str:
    full = Path(os.path.realpath(path) if os.path.isabs(path) else root / posixpath.normpath(path))
    if not full.is_relative_to(root) or ".." in full.parts:
        raise UserError(f"{where} names {path!r}, which is not below {root}. Check --root.")
    return full.relative_to(root).as_posix()


def _find_pictures(images: list[dict[str, Any]], root: Path) -> dict[str, str]:
    """Fill in each image's size and type. Gives the reasons of those that have no picture."""
    reasons = {}
    for image in images:
        path = root / unescape(image["path"])
        try:
            status = path.stat()
            if not path.is_file():
                raise decoding.Unreadable("It is not a file.")
            with path.open("rb") as file:
                image.update(asdict(decoding.read_header(file)))
            image.update(size=status.st_size, mtime_ns=status.st_mtime_ns)
        except (OSError, decoding.Unreadable) as error:
            cause = f"{explain(error)}." if isinstance(error, OSError) else error
            reasons[image["path"]] = f"{cause} Its vector is searched, and its tile shows its name."
    if len(reasons) == len(images):
        raise UserError(
            f"None of the table's paths, such as {images[0]['path']!r}, is a picture below "
            f"{root}. Check --root."
        )
    return reasons


def _copy_distinct(
    file: Path, vectors: np.ndarray, images: list[dict[str, Any]], target: VectorFile
) -> int:
    """Store each distinct vector once, give every image its row, and return the rows' count."""
    target.create(vectors.shape[1], encoder=None, revision=None)
    rows: dict[int, int] = {}
    for start in range(0, len(vectors), _CHUNK):
        with np.errstate(over="ignore"):
            chunk = np.asarray(vectors[start : start + _CHUNK], np.float32)
        if len(bad := np.flatnonzero(~np.isfinite(chunk).all(axis=1))):
            raise UserError(
                f"Row {start + bad[0]} of {file} (counting from 0) holds NaN, infinity, or a "
                "number too large for float32. Mend or remove such rows."
            )
        stored, new = len(rows), []
        for index, vector in enumerate(chunk):
            mark = fingerprint(vector)
            if mark not in rows:
                rows[mark] = len(rows)
                new.append(index)
            images[start + index].update(row=rows[mark], fingerprint=mark)
        target.append(stored, chunk[new])
    return len(rows)
