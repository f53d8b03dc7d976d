"""Reads one file of a folder: its hash, thumbnail, vector and extras. Touches no database."""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from morelike.encoders.base import Encoder, Vector
from morelike.errors import TooLarge, explain
from morelike.library.extras import EXTRAS, Reading, kinds_of
from morelike.media import decoding, formats, placeholders
from morelike.media.decoding import Header, Unreadable


@dataclass(frozen=True)
class Picture:
    content_hash: str
    header: Header
    # Both are None for a copy of a picture that is already indexed.
    vector: Vector | None = None
    thumbnail: bytes | None = None
    extras: dict[str, bytes] = field(default_factory=dict)  # A record of each kind.


@dataclass(frozen=True)
class NoPicture:
    reason: str | None  # None if the file is not meant to be a picture, such as a document.
    may_pass: bool = False  # The fault may be the drive's, or the file may be on the move.


def needs_model(encoder: Encoder, only_extras: Sequence[str]) -> bool:
    return not only_extras or any(EXTRAS[k].needs_encoding(type(encoder)) for k in only_extras)


def read(
    path: Path,
    encoder: Encoder,
    known_hashes: Container[str],
    max_megapixels: float,
    only_extras: Sequence[str] = (),
) -> Picture | NoPicture:
    """With `only_extras`, make just those: the picture has its vector and thumbnail already."""
    if formats.has_video_suffix(path):
        return NoPicture(None)  # Even its first bytes would make a cloud drive fetch all of it.
    format = None
    try:
        if placeholders.is_placeholder(path.stat()):
            return NoPicture(placeholders.REASON)
        with path.open("rb") as file:
            format = formats.recognise(file)  # Fails early, so that other files are never hashed.
            source = decoding.open_source(file, format)
            header = decoding.header_at(path, source)
            with path.open("rb") as original:
                content_hash = hashlib.file_digest(original, "sha256").hexdigest()
            if content_hash in known_hashes:
                return Picture(content_hash, header)
            pixels, grey = decoding.pixels_and_grey(source, max_megapixels)
    except (Unreadable, TooLarge) as error:
        meant_as_picture = formats.has_picture_suffix(path) or (
            format is not None and not format.weak
        )
        return NoPicture(str(error) if meant_as_picture else None)
    except OSError as error:
        reason = f"The file cannot be read ({explain(error)})."
        return NoPicture(reason, may_pass=not isinstance(error, PermissionError))
    encoding = encoder.encode_fully(pixels) if needs_model(encoder, only_extras) else None
    kinds = only_extras or kinds_of(encoder.name)
    reading = Reading(pixels, grey, source.tags, encoding)
    extras = {kind: EXTRAS[kind].pack(encoder, reading) for kind in kinds}
    if only_extras or encoding is None:
        return Picture(content_hash, header, extras=extras)
    thumbnail = decoding.as_jpeg(pixels, decoding.THUMBNAIL_SIDE)
    return Picture(content_hash, header, encoding.vector, thumbnail, extras)
