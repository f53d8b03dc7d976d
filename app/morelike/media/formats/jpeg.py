"""JPEG, also where the file ends a little early."""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO

from PIL import Image

from morelike.media.source import Source, from_pillow, open_with_pillow

_END_MARKER = b"\xff\xd9"
_MIN_ROWS = 0.9  # The share of its rows that a JPEG of one scan must have.
# A progressive JPEG sharpens scan by scan. This share of its coefficients must have reached their
# last scan, which in the usual order of scans leaves only the finest bit of brightness to come.
_MIN_FINISHED_COEFFICIENTS = 0.6
_IPTC_RESOURCE = 0x0404
_START_OF_SCAN = 0xDA
_STARTS_OF_FRAME = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)


def read(file: BinaryIO) -> Source:
    picture = open_with_pillow(file, "JPEG")
    source = from_pillow(picture, "image/jpeg")
    source.tags.add_iptc(picture.info.get("photoshop", {}).get(_IPTC_RESOURCE))

    def load(shorter_side: int, mode: str | None = None) -> Image.Image:
        try:
            return _loaded(file, shorter_side, mode)
        except OSError:
            # Pillow's own LOAD_TRUNCATED_IMAGES is global, and lets any part of a picture pass.
            file.seek(0)
            content = file.read()
            if not _is_nearly_whole(content):
                raise
            return _loaded(io.BytesIO(content + _END_MARKER), shorter_side, mode)

    return replace(source, load=load, load_grey=partial(load, mode="L"), max_shrink=8)


def _loaded(file: BinaryIO, shorter_side: int, mode: str | None) -> Image.Image:
    picture = open_with_pillow(file, "JPEG")
    picture.draft(mode, (shorter_side, shorter_side))
    picture.load()
    return picture


def _is_nearly_whole(content: bytes) -> bool:
    segments = list(_segments(content))
    at, frame = next((at, body) for marker, at, body in segments if marker in _STARTS_OF_FRAME)
    scans = [body for marker, _, body in segments if marker == _START_OF_SCAN]
    if len(scans) > 1:
        # A scan's header has its number of components first, and ends with its first and last
        # coefficients and the lowest bit that it gives of them.
        finished = sum(scan[0] * (scan[-2] - scan[-3] + 1) for scan in scans if scan[-1] % 16 == 0)
        return finished / (64 * frame[5]) >= _MIN_FINISHED_COEFFICIENTS
    # Give the picture a smaller height, in whole blocks. Pillow raises if it lacks even those rows.
    height, block = int.from_bytes(frame[1:3]), 8 * max(sampling % 16 for sampling in frame[7::3])
    rows = math.ceil(_MIN_ROWS * height) // block * block or height
    padding = bytes(8)  # libjpeg reads this far ahead.
    top = content[: at + 1] + rows.to_bytes(2) + content[at + 3 :] + padding
    try:
        _loaded(io.BytesIO(top), 1, None)
    except OSError:
        return False
    return True


def _segments(content: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The marker of each whole segment, where its body starts, and the body."""
    end = 0
    while segment := _SEGMENT.search(content, end):
        end = segment.start(2) + max(2, int.from_bytes(segment[2]))
        if end <= len(content):
            yield segment[1][0], segment.end(), content[segment.end() : end]
