"""Makes a copy of a file with another XMP packet inside. No byte of its pixels changes."""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple

from PIL import ExifTags

from morelike.media import xmp
from morelike.media.formats import png, raw
from morelike.media.source import Unreadable

_BYTES_A_PIECE = 2**20
_JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_EXIF, _SHORT = b"Exif\0", 3
_EXIF_RATINGS = {ExifTags.Base.Rating: xmp.STARS, ExifTags.Base.RatingPercent: xmp.PERCENT}
_APP0, _APP1, _APP15, _START_OF_SCAN = 0xE0, 0xE1, 0xEF, 0xDA


class Splice(NamedTuple):
    """The bytes from `start` to `end` give way to `content`."""

    start: int
    end: int
    content: bytes = b""


# It takes the packet, and any new rating, of which Windows keeps a second copy in EXIF.
Embedder = Callable[[BinaryIO, bytes, int | None], list[Splice]]


def embedder_for(media_type: str | None, name: str) -> Embedder | None:
    """None for a format whose XMP stays in a sidecar."""
    if media_type == raw.MEDIA_TYPE and name.lower().endswith(".dng"):
        return _in_tiff
    known = {"image/jpeg": _in_jpeg, "image/png": _in_png, "image/tiff": _in_tiff}
    return known.get(media_type or "")


def spliced(file: BinaryIO, splices: list[Splice]) -> Iterator[bytes]:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    for start, end, content in (*sorted(splices), Splice(size, size)):
        while piece := file.read(max(0, min(_BYTES_A_PIECE, start - file.tell()))):
            yield piece
        yield content
        file.seek(end)


def _in_jpeg(file: BinaryIO, packet: bytes, stars: int | None) -> list[Splice]:
    if (length := 2 + len(_JPEG_XMP) + len(packet)) >= 2**16:
        raise Unreadable("Its XMP would outgrow the 64 KB that a JPEG has for it.")
    place, splices, has_index = 2, [], False
    for marker, start, end, head in _jpeg_segments(file):
        if start == place and (marker == _APP0 or head.startswith(_EXIF)):
            place = end  # These must stay first.
        if head.startswith(_EXIF):
            file.seek(start + 10)
            block = file.read(max(0, end - start - 10))
            splices.append(
                Splice(
                    end - len(block), end, _rated(block, stars, "<" if block[:2] == b"II" else ">")
                )
            )
        has_index |= head.startswith(b"MPF\0")
        if marker == _APP1 and head == _JPEG_XMP:
            # An index finds further pictures, such as a gain map, by their distance from itself.
            blank = _segment(_APP15, end - start - 2) + bytes(end - start - 4)
            splices.append(Splice(start, end, blank if has_index else b""))
    return [Splice(place, place, _segment(_APP1, length) + _JPEG_XMP + packet), *splices]


def _rated(directory: bytes, stars: int | None, order: str) -> bytes:
    """The entries of the rating tags are found by their first bytes: the tag, and one SHORT."""
    for tag, scale in _EXIF_RATINGS.items():
        before, start, rest = directory.partition(struct.pack(f"{order}HHI", tag, _SHORT, 1))
        if stars is not None and len(rest) >= 2:
            directory = before + start + struct.pack(f"{order}H", scale[max(stars, 0)]) + rest[2:]
    return directory


def _segment(marker: int, length: int) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, length)


def _jpeg_segments(file: BinaryIO) -> Iterator[tuple[int, int, int, bytes]]:
    """The marker, start, end and first bytes of each segment that precedes the pixels."""
    start = file.seek(2)
    while len(header := file.read(4)) == 4:
        lead, marker, length = struct.unpack(">BBH", header)
        if lead != 0xFF or marker in (0, 0xFF):  # Padding, which decoders pass over.
            start = file.seek(start + 1)
        elif marker == _START_OF_SCAN:
            return
        else:
            end = start + 2 + max(length, 2)
            yield marker, start, end, file.read(min(len(_JPEG_XMP), end - start - 4))
            start = file.seek(end)
    raise Unreadable("It is not a whole JPEG.")


def _in_png(file: BinaryIO, packet: bytes, stars: int | None) -> list[Splice]:
    if not (chunks := list(png.chunks(file))):
        raise Unreadable("It is not a whole PNG.")
    content = b"iTXt" + png.XMP_KEY.encode() + bytes(5) + packet
    new = (len(content) - 4).to_bytes(4) + content + zlib.crc32(content).to_bytes(4)
    old = [Splice(each.start, each.end) for each in chunks if png.holds_xmp(file, each)]
    return [Splice(chunks[0].end, chunks[0].end, new), *old]


def _in_tiff(file: BinaryIO, packet: bytes, stars: int | None) -> list[Splice]:
    """A new first directory goes at the end, so that every offset in the file stays right."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    header = file.read(16)
    order, is_big = "<" if header[:2] == b"II" else ">", b"+" in header[2:4]
    count, offset, entry = (
        struct.Struct(order + layout)
        for layout in (("Q", "Q", "HHQQ") if is_big else ("H", "I", "HHII"))
    )
    tag, packet = ExifTags.Base.XMLPacket, packet + b" " * (len(packet) % 2)
    packet_at = size + size % 2  # Offsets must be even.
    try:
        file.seek(offset.unpack_from(header, offset.size)[0])
        number = min(count.unpack(file.read(count.size))[0], 2**16)
        entries = list(entry.iter_unpack(_rated(file.read(number * entry.size), stars, order)))
        entries = [each for each in entries if each[0] != tag] + [(tag, 1, len(packet), packet_at)]
        directory = count.pack(len(entries)) + b"".join(entry.pack(*e) for e in sorted(entries))
        tail = bytes(size % 2) + packet + directory + file.read(offset.size)
        pointer = offset.pack(packet_at + len(packet))
    except (struct.error, OverflowError):
        raise Unreadable("It is not a whole TIFF, or has no room left for XMP.") from None
    return [Splice(offset.size, 2 * offset.size, pointer), Splice(size, size, tail)]
