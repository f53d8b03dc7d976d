"""Writes an export as a stream of bytes. A format is one function, and one line in FORMATS."""

import codecs
import csv
import io
import itertools
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from morelike import __version__
from morelike.exchange.exports import Export
from morelike.exchange.spreadsheet import guarded
from morelike.names import unescape

_BYTES_A_PIECE = 2**20
_LINES_A_PIECE = 2000
_TABLE_IN_ZIP = "morelike.csv"


class Format(NamedTuple):
    suffix: str
    media_type: str
    # It must raise any refusal when it is called, for once a piece is sent it is too late.
    write: Callable[[Export], Iterator[bytes]]


@dataclass(frozen=True)
class Download:
    file_name: str
    media_type: str
    pieces: Iterator[bytes]


def download(export: Export, format: str) -> Download:
    suffix, media_type, write = FORMATS[format]
    return Download(file_stem(export.name) + suffix, media_type, write(export))


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:80] or "morelike"


def _in_pieces(items: Iterator[Any]) -> Iterator[list[Any]]:
    while piece := list(itertools.islice(items, _LINES_A_PIECE)):
        yield piece


def _csv(export: Export) -> Iterator[bytes]:
    if export.for_excel:
        yield codecs.BOM_UTF8
    for lines in _in_pieces(itertools.chain([export.columns], export.lines())):
        text = io.StringIO()
        csv.writer(text).writerows(
            [guarded(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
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
    for index, lines in enumerate(_in_pieces(export.lines())):
        items = (json.dumps(dict(zip(export.columns, line, strict=True))) for line in lines)
        yield (("," if index else "") + "\n" + ",\n".join(items)).encode()
    yield b"]}\n"


def _paths(export: Export, end: bytes) -> Iterator[bytes]:
    root = export.collection.root if export.collection.folder else None
    paths = (bytes(root / unescape(path)) if root else path.encode() for path in export.paths())
    return (end.join(some) + end for some in _in_pieces(paths))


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
                while piece := source.read(_BYTES_A_PIECE):
                    target.write(piece)
                    yield pipe.drain()
        table = replace(export, columns={**export.columns, "in_zip": names})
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


FORMATS = {
    "csv": Format(".csv", "text/csv", _csv),
    "json": Format(".json", "application/json", _json),
    "paths": Format(".txt", "text/plain", partial(_paths, end=b"\n")),
    "paths0": Format(".txt", "text/plain", partial(_paths, end=b"\0")),
    "zip": Format(".zip", "application/zip", lambda export: _zip(export, export.originals())),
}
