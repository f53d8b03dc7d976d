"""Writes a ZIP as a stream of bytes."""

import io
import stat
import time
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

BYTES_A_PIECE = 2**20
Member = tuple[zipfile.ZipInfo, Iterable[bytes]]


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


def zipped(members: Iterable[Member]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for entry, pieces in members:
            with archive.open(entry, "w") as target:
                for piece in pieces:
                    target.write(piece)
                    yield pipe.drain()
    yield pipe.drain()


def entry_for(file: Path, name: str) -> zipfile.ZipInfo:
    return zipfile.ZipInfo.from_file(file, name, strict_timestamps=False)


def of_file(file: Path, name: str) -> Member:
    def pieces() -> Iterator[bytes]:
        with file.open("rb") as source:
            while piece := source.read(BYTES_A_PIECE):
                yield piece

    return entry_for(file, name), pieces()


def of_text(content: bytes, name: str) -> Member:
    entry = zipfile.ZipInfo(name, time.localtime()[:6])
    entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, len(content)
    entry.external_attr = 0o644 << 16
    return entry, [content]


def of_folder(name: str) -> Member:
    entry = zipfile.ZipInfo(f"{name}/", time.localtime()[:6])
    entry.external_attr = (stat.S_IFDIR | 0o755) << 16
    return entry, []
