"""Reads the directories of tags that EXIF blocks, TIFF files and most RAW files are made of."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from PIL import TiffTags
from PIL.TiffImagePlugin import ImageFileDirectory_v2

Directory = ImageFileDirectory_v2
_MAX_DIRECTORIES = 100_000


class Block(io.BytesIO):
    """EXIF in memory. It reads as zeros past its end, or one stray offset would hide later tags."""

    def __init__(self, content: bytes) -> None:
        while content.startswith(b"Exif\0\0"):
            content = content[6:]
        super().__init__(content)

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size).ljust(size or 0, b"\0")


def directories(file: BinaryIO) -> Iterator[Directory]:
    """The chain of top directories. In a TIFF, each is a page or a smaller copy of one."""
    offset, seen = _empty_directory(file).next, set[int]()
    while offset and offset not in seen and len(seen) < _MAX_DIRECTORIES:
        seen.add(offset)
        if not (directory := _directory_at(file, offset)):
            return
        yield directory
        offset = directory.next


def children(file: BinaryIO, parent: Directory, pointer: int) -> list[Directory]:
    offsets = value(parent, pointer)
    offsets = offsets[:16] if isinstance(offsets, tuple) else [offsets]
    return [_directory_at(file, offset) for offset in offsets if isinstance(offset, int) and offset]


def value(directory: Directory, tag: int) -> Any:
    """The tag's value, or None if it is absent or broken."""
    with suppress(Exception):  # Pillow decodes a tag on first use, and may raise anything.
        return directory[tag]
    return None


def content(directory: Directory, tag: int) -> bytes | None:
    """The tag's bytes, whatever type it claims. Photoshop calls its IPTC a list of numbers."""
    directory.tagtype[tag] = TiffTags.BYTE
    return value(directory, tag)


def _directory_at(file: BinaryIO, offset: int) -> Directory:
    directory = _empty_directory(file)
    with suppress(OSError, OverflowError, ValueError):  # No file reaches that far.
        file.seek(offset)
        directory.load(file)
    return directory


def _empty_directory(file: BinaryIO) -> Directory:
    file.seek(0)
    start = file.read(16)
    order = start[:2]
    if start[:4] in (b"II+\0", b"MM\0+"):  # BigTIFF.
        return Directory(start)
    # Olympus and Panasonic put their own number in place of TIFF's 42.
    return Directory(order + (b"*\0" if order == b"II" else b"\0*") + start[4:8])
