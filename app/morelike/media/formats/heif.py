"""AVIF and HEIC, which share a container, with the colours that their `nclx` box names."""

import io
from typing import BinaryIO

from morelike.media.colour import Encoding
from morelike.media.formats import iso_boxes
from morelike.media.source import Source, Unreadable, from_pillow, open_with_pillow

# A file of a general brand lists its codec among the other brands, which follow.
AVIF_SIGNATURE = rb"....ftyp(avi[fs]|m[is]f1(....){1,12}?avi[fs])"
HEIC_SIGNATURE = rb"....ftyp(he[iv][cxms]|m[is]f1)"


def read_avif(file: BinaryIO) -> Source:
    picture = open_with_pillow(file, "AVIF")
    for colours in _primary_properties(file, b"colr"):  # Pillow reads only an ICC profile.
        if colours.startswith(b"nclx"):
            codes = int.from_bytes(colours[4:6]), int.from_bytes(colours[6:8])
            picture.info["encoding"] = Encoding.from_codes(*codes)
    return from_pillow(picture, "image/avif")


def read_heic(file: BinaryIO) -> Source:
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        raise Unreadable(
            "HEIC pictures need morelike's heic extra. Install it and try again."
        ) from None
    file.seek(0)
    picture = HeifImageFile(file)
    if nclx := picture.info.get("nclx_profile"):
        codes = nclx["color_primaries"], nclx["transfer_characteristics"]
        picture.info["encoding"] = Encoding.from_codes(*codes)
    return from_pillow(picture, "image/heif")


def _primary_properties(file: BinaryIO, kind: bytes) -> list[bytes]:
    """The start of each such property of the main picture. A gain map has its own."""
    meta = next((box for box in iso_boxes.within(file) if box.kind == b"meta"), None)
    parts = (
        {box.kind: box for box in iso_boxes.within(file, meta.start + 4, meta.end)} if meta else {}
    )
    if b"iprp" in parts:
        parts |= {box.kind: box for box in iso_boxes.within(file, *parts[b"iprp"][1:])}
    if not parts.keys() >= {b"pitm", b"ipco", b"ipma"}:
        return []
    primary = int.from_bytes(parts[b"pitm"].read(file, 8)[4:])
    numbers = _property_numbers(parts[b"ipma"].read(file, 2**20), primary)
    properties = enumerate(iso_boxes.within(file, *parts[b"ipco"][1:]), start=1)
    return [box.read(file, 16) for n, box in properties if n in numbers and box.kind == kind]


def _property_numbers(associations: bytes, item: int) -> set[int]:
    id_bytes, number_bytes = 4 if associations[0] else 2, 1 + associations[3] % 2
    stream = io.BytesIO(associations[8:])
    while entry := stream.read(id_bytes + 1):
        numbers = [int.from_bytes(stream.read(number_bytes)) for _ in range(entry[-1])]
        if int.from_bytes(entry[:-1]) == item:
            return {number % 2 ** (8 * number_bytes - 1) for number in numbers}  # Less a flag.
    return set()
