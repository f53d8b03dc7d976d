"""JPEG, also where the file ends a little early."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image

from morelike.media.source import Source, from_pillow, open_with_pillow

_END_MARKER = b"\xff\xd9"
_MAX_MISSING_ROWS = 0.1
# A progressive JPEG sharpens scan by scan. This share of its coefficients must have reached their
# last scan, which in the usual order of scans leaves only the finest bit of brightness to come.
_MIN_FINISHED_COEFFICIENTS = 0.6
_IPTC_RESOURCE = 0x0404
_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)


def read(file: BinaryIO) -> Source:
    picture = open_with_pillow(file, "JPEG")
    source = from_pillow(picture, "image/jpeg")
    source.tags.add_iptc(picture.info.get("photoshop", {}).get(_IPTC_RESOURCE))

    def load(shorter_side: int) -> Image.Image:
        try:
            return source.load(shorter_side)
        except OSError:
            # Pillow's own LOAD_TRUNCATED_IMAGES is global, and lets any part of a picture pass.
            file.seek(0)
            content = file.read()
            if not _is_nearly_whole(content):
                raise
            return from_pillow(_opened(content + _END_MARKER), "image/jpeg").load(shorter_side)

    return replace(source, load=load, max_shrink=8)


def _opened(content: bytes) -> Image.Image:
    return open_with_pillow(io.BytesIO(content), "JPEG")


def _is_nearly_whole(content: bytes) -> bool:
    if _opened(content).info.get("progressive"):
        return _finished_coefficients(content) >= _MIN_FINISHED_COEFFICIENTS
    # Where the data has run out, libjpeg fills rows with grey if it meets an end marker, and
    # leaves them black if it does not.
    closed, cut = _small(content + _END_MARKER), _small(content)
    missing = ((closed == closed[-1, -1]) & (closed != cut)).reshape(len(cut), -1).all(axis=1)
    return bool(missing.mean() <= _MAX_MISSING_ROWS)


def _small(content: bytes) -> np.ndarray:
    picture = _opened(content)
    picture.draft(None, (1, 1))
    with suppress(OSError):
        picture.load()
    return np.asarray(Image.Image()._new(picture.im))  # The picture itself would load again.


def _finished_coefficients(content: bytes) -> float:
    """The share of coefficients, over all components, whose last scan has begun."""
    finished, position = 0, 0
    while segment := _SEGMENT.search(content, position):
        position = segment.start(2) + max(2, int.from_bytes(segment[2]))
        if segment[1] == b"\xda" and position <= len(content):  # The start of a scan.
            components, (first, last, bits) = (
                content[segment.end()],
                content[position - 3 : position],
            )
            if bits % 16 == 0:  # No lower bit is left for a later scan.
                finished += components * (last - first + 1)
    return finished / (64 * len(_opened(content).getbands()))
