"""Reads one file of a folder: its hash, its thumbnail and its vector. Touches no database."""

import hashlib
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path

from morelike.encoders.base import Encoder, Vector
from morelike.errors import TooLarge, explain
from morelike.media import decoding, raw
from morelike.media.decoding import Header, NotAPicture, Unreadable

_PICTURE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".apng", ".webp", ".avif", ".tif", ".tiff"),
    *(".gif", ".bmp", ".jp2", ".heic", ".heif", ".mpo", ".jxl"),
}


@dataclass(frozen=True)
class Picture:
    content_hash: str
    header: Header
    # Both are None for a copy of a picture that is already indexed.
    vector: Vector | None = None
    thumbnail: bytes | None = None


@dataclass(frozen=True)
class NoPicture:
    reason: str | None  # None if the file is not meant to be a picture, such as a document.


def read(
    path: Path, encoder: Encoder, known_hashes: Container[str], max_megapixels: float
) -> Picture | NoPicture:
    try:
        with raw.open_picture(path) as file:
            header = decoding.read_header(file)  # Fails early, so that videos are never hashed.
            with path.open("rb") as original:
                content_hash = hashlib.file_digest(original, "sha256").hexdigest()
            if content_hash in known_hashes:
                return Picture(content_hash, _with_raw_media_type(path, header))
            decoded = decoding.decode(file, max_megapixels)
    except NotAPicture as error:
        return NoPicture(str(error) if has_picture_suffix(path) else None)
    except (Unreadable, TooLarge) as error:
        return NoPicture(str(error))
    except OSError as error:
        return NoPicture(f"The file cannot be read ({explain(error)}).")
    thumbnail = decoding.as_jpeg(decoded.picture, decoding.THUMBNAIL_SIDE)
    vector = encoder.encode(decoded.picture)
    return Picture(content_hash, _with_raw_media_type(path, decoded.header), vector, thumbnail)


def _with_raw_media_type(path: Path, header: Header) -> Header:
    return replace(header, media_type=raw.MEDIA_TYPE) if raw.is_raw(path) else header


def has_picture_suffix(path: Path) -> bool:
    return path.suffix.lower() in _PICTURE_SUFFIXES or raw.is_raw(path)
