"""Reads one file of a folder: its hash, thumbnail, vector and extras. Touches no database."""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from morelike.encoders.base import Encoder, Vector
from morelike.errors import TooLarge, explain
from morelike.library.extras import EXTRAS, Reading, kinds_of
from morelike.media import decoding, formats, placeholders, video
from morelike.media.decoding import Header, Unreadable


@dataclass(frozen=True)
class Picture:
    content_hash: str
    header: Header
    # Both are None for a copy of a picture that is already indexed.
    vector: Vector | None = None
    thumbnail: bytes | None = None
    extras: dict[str, bytes] = field(default_factory=dict)  # The records of each kind.
    frame_thumbnails: dict[float, bytes] = field(default_factory=dict)  # Of a clip, by second.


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
    if formats.is_never_opened(path):
        return NoPicture(video.NEEDS_EXTRA if formats.has_clip_suffix(path) else None)
    format, kinds = None, only_extras or kinds_of(encoder.name)
    needs_frames = not only_extras or "frames" in only_extras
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
            frames = decoding.frames_of(source, max_megapixels) if needs_frames else []
    except (Unreadable, TooLarge) as error:
        meant_as_picture = is_picture_by_name(path) or (format is not None and not format.weak)
        return NoPicture(str(error) if meant_as_picture else None)
    except OSError as error:
        reason = f"The file cannot be read ({explain(error)})."
        return NoPicture(reason, may_pass=not isinstance(error, PermissionError))
    encoding = encoder.encode_fully(pixels) if needs_model(encoder, only_extras) else None
    encoded = [
        (frame.second, encoding if encoding and not index else encoder.encode_fully(picture))
        for index, (frame, picture) in enumerate(frames)  # The first is the cover.
    ]
    reading = Reading(pixels, grey, source.tags, encoding, encoded)
    extras = {kind: EXTRAS[kind].pack(encoder, reading) for kind in kinds}
    if only_extras or encoding is None:
        return Picture(content_hash, header, extras=extras)
    thumbnail = decoding.as_jpeg(pixels, decoding.THUMBNAIL_SIDE)
    vector = encoding.vector
    if frames:
        shares = [frame.share for frame, _ in frames]
        mean = np.average([each.vector for _, each in encoded], axis=0, weights=shares)
        vector = _of_its_own(mean.astype(np.float32), content_hash)
    small = {f.second: decoding.as_jpeg(picture, decoding.THUMBNAIL_SIDE) for f, picture in frames}
    return Picture(content_hash, header, vector, thumbnail, extras, small)


def is_picture_by_name(path: Path) -> bool:
    return formats.has_picture_suffix(path) or formats.has_clip_suffix(path)


def _of_its_own(vector: Vector, content_hash: str) -> Vector:
    """Equal vectors mean identical copies, but clips can differ in sound, or between frames."""
    noise = np.random.default_rng(int(content_hash, 16)).standard_normal(len(vector), np.float32)
    return vector + noise * np.float32(1e-5 * (abs(vector).max() or 1))
