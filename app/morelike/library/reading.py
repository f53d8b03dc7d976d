"""Reads one file of a folder: its hash, its thumbnail and its vector. Touches no database."""

import hashlib
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from morelike.encoders.base import Encoder, Vector
from morelike.errors import TooLarge, explain
from morelike.library import decoding
from morelike.library.decoding import Header, NotAPicture, Unreadable

_PICTURE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".apng", ".webp", ".avif", ".tif", ".tiff"),
    *(".gif", ".bmp", ".jp2", ".heic", ".heif", ".mpo", ".jxl"),
}
# Most of these open as a TIFF, but would show only a tiny preview or raw sensor values.
_RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2", ".srw"}


@dataclass(frozen=True)
class Picture:
    content_hash: str
    header: Header
    # Both are None for a copy of a picture that is already indexed.
    vector: Vector | None = None
    thumbnail: bytes | None = None


@dataclass(frozen=True)
class NoPicture:
    reason: str | None  # None for a document, a video or the like, which is not at fault.


def read(
    path: Path, encoder: Encoder, known_hashes: Container[str], max_megapixels: float
) -> Picture | NoPicture:
    suffix = path.suffix.lower()
    if suffix in _RAW_SUFFIXES:
        return NoPicture("Camera RAW files cannot be read. Export a JPEG of it.")
    try:
        with path.open("rb") as file:
            header = decoding.read_header(file)  # First, so that no video is hashed.
            file.seek(0)
            content_hash = hashlib.file_digest(file, "sha256").hexdigest()
            if content_hash in known_hashes:
                return Picture(content_hash, header)
            decoded = decoding.decode(file, max_megapixels)
    except NotAPicture as error:
        return NoPicture(str(error) if suffix in _PICTURE_SUFFIXES else None)
    except (Unreadable, TooLarge) as error:
        return NoPicture(str(error))
    except OSError as error:
        return NoPicture(f"The file cannot be read ({explain(error)}).")
    thumbnail = decoding.as_jpeg(decoded.picture, decoding.THUMBNAIL_SIDE)
    return Picture(content_hash, decoded.header, encoder.encode(decoded.picture), thumbnail)
