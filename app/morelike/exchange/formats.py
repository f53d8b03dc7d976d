"""Writes a list of images, with their scores or answers, as a stream of bytes."""

import csv
import io
import itertools
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from morelike import __version__
from morelike.collections import images
from morelike.collections.tables import Collection
from morelike.errors import Conflict, UserError
from morelike.exchange.spreadsheet import guarded
from morelike.index.library import Library
from morelike.names import unescape
from morelike.storage.database import in_parts

Format = Literal["csv", "json", "paths", "paths0", "zip"]
_PIECE = 2**20
_ROWS_A_PIECE = 2000
_TABLE_IN_ZIP = "morelike.csv"


@dataclass(frozen=True)
class Export:
    name: str
    collection: Collection
    settings: dict[str, Any]
    columns: Sequence[str]
    total: int
    rows: Callable[[], Iterator[Sequence[Any]]]  # Each call starts again.
    lists_files: bool = True  # The first column is a path, and none comes twice.

    def paths(self) -> Iterator[str]:
        if not self.lists_files:
            raise UserError("Answers are a table. Export them as csv or json.")
        return (row[0] for row in self.rows())

    def originals(self) -> list[tuple[str, Path]]:
        """Each path with its file. It refuses if any is gone, so that no export is short."""
        paths = self.paths()
        if self.collection.folder is None:
            raise Conflict(
                f"“{self.collection.name}” holds vectors with no pictures. Export csv or json."
            )
        found = [(path, self.collection.root / unescape(path)) for path in paths]
        gone = [path for path, file in found if not (file.is_file() and os.access(file, os.R_OK))]
        if gone:
            way_out = "export csv or paths" if self.collection.imported else "scan the folder again"
            raise Conflict(
                f"{len(gone):,} of the files, such as {gone[0]}, are gone or cannot be read. Bring "
                f"them back, or {way_out}."
            )
        return found


@dataclass(frozen=True)
class Download:
    file_name: str
    media_type: str
    pieces: Iterator[bytes]


def paths_of(library: Library, ids: Sequence[int]) -> Iterator[str]:
    for part in in_parts(ids):
        with library.database.read() as db:
            paths = images.paths_with_ids(db, part)
        yield from paths


def download(export: Export, format: Format) -> Download:
    """Whatever can be refused is refused here, before the first byte."""
    name = file_stem(export.name)
    match format:
        case "csv":
            return Download(f"{name}.csv", "text/csv", _csv(export))
        case "json":
            return Download(f"{name}.json", "application/json", _json(export))
        case "zip":
            return Download(f"{name}.zip", "application/zip", _zip(export, export.originals()))
    root = export.collection.root if export.collection.folder else None
    end = b"\n" if format == "paths" else b"\0"
    lines = (
        (bytes(root / unescape(path)) if root else path.encode()) + end for path in export.paths()
    )
    return Download(f"{name}.txt", "text/plain", map(b"".join, _in_pieces(lines)))


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:80] or "morelike"


def _in_pieces(items: Iterator[Any]) -> Iterator[list[Any]]:
    while piece := list(itertools.islice(items, _ROWS_A_PIECE)):
        yield piece


def _csv(export: Export) -> Iterator[bytes]:
    for rows in _in_pieces(itertools.chain([export.columns], export.rows())):
        text = io.StringIO()
        csv.writer(text).writerows(
            [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )
        yield text.getvalue().encode()


def _json(export: Export) -> Iterator[bytes]:
    collection = export.collection
    head = {
        "morelike": __version__,
        "collection": collection.name,
        "folder": collection.folder,
        "encoder": collection.encoder,
        "encoder_revision": collection.encoder_revision,
        "settings": export.settings,
        "total": export.total,
    }
    yield json.dumps(head).removesuffix("}").encode() + b', "items": ['
    for index, rows in enumerate(_in_pieces(export.rows())):
        items = (json.dumps(dict(zip(export.columns, row, strict=True))) for row in rows)
        yield (("," if index else "") + "\n" + ",\n".join(items)).encode()
    yield b"]}\n"


class _Pipe(io.RawIOBase):
    """Takes what zipfile writes, to be passed on."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, piece: Any) -> int:
        self._pieces.append(bytes(piece))
        return len(piece)

    def drain(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _zip(export: Export, originals: list[tuple[str, Path]]) -> Iterator[bytes]:
    pipe, names = _Pipe(), _names_in_zip([path for path, _ in originals])
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, (_, file) in zip(names, originals, strict=True):
            entry = zipfile.ZipInfo.from_file(file, name, strict_timestamps=False)
            with file.open("rb") as source, archive.open(entry, "w") as target:
                while piece := source.read(_PIECE):
                    target.write(piece)
                    yield pipe.drain()

        def rows() -> Iterator[Sequence[Any]]:
            return ([*row, name] for row, name in zip(export.rows(), names, strict=True))

        table = replace(export, columns=[*export.columns, "in_zip"], rows=rows)
        archive.writestr(_TABLE_IN_ZIP, b"".join(_csv(table)), zipfile.ZIP_DEFLATED)
    yield pipe.drain()


def _names_in_zip(paths: list[str]) -> list[str]:
    """The paths, but safe to unpack and all different on Windows and macOS too."""
    names, taken = [], {_TABLE_IN_ZIP: 1}
    for path in paths:
        name = safe = re.sub(r'[\x00-\x1f\\:*?"<>|]', "_", path)
        while name.casefold() in taken:
            taken[safe.casefold()] += 1
            name = f" ({taken[safe.casefold()]})".join(os.path.splitext(safe))
        taken[name.casefold()] = 1
        names.append(name)
    return names
