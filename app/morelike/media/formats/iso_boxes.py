"""Walks the boxes that AVIF and JPEG XL files are made of (ISO/IEC 14496-12)."""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_MAX_BOXES = 100_000


class Box(NamedTuple):
    kind: bytes
    start: int  # Of its content.
    end: int

    def read(self, file: BinaryIO, limit: int) -> bytes:
        file.seek(self.start)
        return file.read(min(limit, self.end - self.start))


def within(file: BinaryIO, start: int = 0, end: int | None = None) -> Iterator[Box]:
    end = file.seek(0, io.SEEK_END) if end is None else end
    for _ in range(_MAX_BOXES):
        file.seek(start)
        header = file.read(16)
        size, header_size = int.from_bytes(header[:4]), 8
        if size == 1:
            size, header_size = int.from_bytes(header[8:]), 16
        size = min(size or end, end - start)  # A size of 0 means "to the end".
        if size < header_size:
            return
        yield Box(header[4:8], start + header_size, start + size)
        start += size
