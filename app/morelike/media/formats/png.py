"""PNG. Pillow gets a copy of the file without its text and its damaged optional chunks.

Pillow would refuse the whole picture for one such chunk, and finds the text that follows the pixels
only by decoding those. So the text is read here.
"""

import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image, PngImagePlugin

from morelike.media import bit_depth, colour, xmp
from morelike.media.source import Source, from_pillow, open_with_pillow

PngImagePlugin.MAX_TEXT_CHUNK = 16 * 2**20  # It limits colour profiles too.
_PILLOWS_LIMIT = 2**20

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PIXEL_CHUNKS = (b"IDAT", b"fdAT")
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
XMP_KEY = "XML:com.adobe.xmp"
# ImageMagick and GIMP write a block in hexadecimal, and ImageMagick each EXIF tag by its name too.
_HEX_KEYS = {f"Raw profile type {kind}": kind for kind in ("exif", "APP1", "xmp", "iptc")}
_TAG_KEYS = {
    "Creation Time": "PNG Creation Time",
    "CreationTime": "PNG Creation Time",
    **{name: name for name in ("Make", "Model")},
    **{f"exif:{name}": name for name in ("Make", "Model")},
    **{f"exif:DateTime{kind}": f"DateTime{kind}" for kind in ("Original", "Digitized", "")},
}
_WANTED_KEYS = {"exif", XMP_KEY, *_HEX_KEYS, *_TAG_KEYS}


class _Chunk(NamedTuple):
    kind: bytes
    start: int
    end: int

    def content(self, file: BinaryIO, limit: int = xmp.MAX_BYTES) -> bytes:
        file.seek(self.start + 8)
        return file.read(min(limit, self.end - self.start - 12))


def read(file: BinaryIO) -> Source:
    wanted: dict[str, _Chunk] = {}
    for chunk in chunks(file):
        if chunk.kind == b"eXIf":
            wanted["exif"] = chunk
        elif chunk.kind in _TEXT_CHUNKS and (key := _key(file, chunk)) in _WANTED_KEYS:
            wanted[key] = chunk
    texts = {key: _text(file, chunk) for key, chunk in wanted.items()}
    blocks = {_HEX_KEYS[key]: _from_hex(text) for key, text in texts.items() if key in _HEX_KEYS}

    def load(shorter_side: int) -> Image.Image:
        with _clean_copy(file, chunks(file)) as whole:
            picture = open_with_pillow(whole, "PNG")
            picture.load()
        return picture

    before_pixels = takewhile(lambda chunk: chunk.kind not in _PIXEL_CHUNKS, chunks(file))
    start = _clean_copy(file, before_pixels)
    start.write(b"\0\0\0\0IEND")  # Pillow stops here, and has the size.
    header = open_with_pillow(start, "PNG")
    if block := texts.get("exif") or blocks.get("exif"):
        header.info["exif"] = block
    if packet := texts.get(XMP_KEY):
        header.info["xmp"] = packet
    source = from_pillow(header, "image/png")
    source.tags.add_exif(blocks.get("APP1"))
    source.tags.add_xmp(blocks.get("xmp"))
    source.tags.add_iptc(blocks.get("iptc"))
    for key, name in _TAG_KEYS.items():
        source.tags.add(name, texts.get(key))
    bits = next(chunks(file)).content(file, 9)[8]
    if bits == 16 and not bit_depth.is_photograph(header.info, source.tags):
        return replace(source, load=lambda _: _deep_picture(file), is_deep=True)
    return replace(source, load=load)


def _deep_picture(file: BinaryIO) -> Image.Image:
    """Pillow would keep only the upper 8 bits of a colour."""
    import imagecodecs

    with _clean_copy(file, chunks(file)) as whole:
        values = np.atleast_3d(imagecodecs.png_decode(whole.getvalue()))
    colours = 1 if values.shape[2] < 3 else 3
    stated = next((each.content(file, 1) for each in chunks(file) if each.kind == b"sBIT"), b"")
    bits = bit_depth.in_use(values[..., :colours], int.from_bytes(stated))
    shown = colour.scaled(values, bits)
    if values.shape[2] > colours:
        alpha = values[..., -1]
        shown[..., -1] = colour.scaled(alpha, bit_depth.of_alpha(alpha, bits, 16))
    return Image.fromarray(shown[..., 0] if shown.shape[2] == 1 else shown)


def chunks(file: BinaryIO) -> Iterator[_Chunk]:
    start = file.seek(8)
    while len(header := file.read(8)) == 8 and header[4:].isalpha() and header[4:] != b"IEND":
        end = start + 12 + int.from_bytes(header[:4])
        yield _Chunk(header[4:], start, end)
        start = file.seek(end)


def has_chunk_that_pillow_refuses(file: BinaryIO) -> bool:
    """With its default limit, as other programs use it."""
    return any(
        _is_optional_and_damaged(file, chunk)
        or (chunk.kind in (*_TEXT_CHUNKS, b"iCCP") and len(_text(file, chunk)) >= _PILLOWS_LIMIT)
        for chunk in chunks(file)
    )


def holds_xmp(file: BinaryIO, chunk: _Chunk) -> bool:
    return chunk.kind in _TEXT_CHUNKS and _key(file, chunk) in (XMP_KEY, "Raw profile type xmp")


def _key(file: BinaryIO, chunk: _Chunk) -> str:
    return chunk.content(file, 80).partition(b"\0")[0].decode("latin-1")


def _clean_copy(file: BinaryIO, part: Iterable[_Chunk]) -> io.BytesIO:
    copy = io.BytesIO()
    copy.write(SIGNATURE)
    for chunk in part:
        if chunk.kind not in _TEXT_CHUNKS and not _is_optional_and_damaged(file, chunk):
            file.seek(chunk.start)
            copy.write(file.read(chunk.end - chunk.start))
    return copy


def _is_optional_and_damaged(file: BinaryIO, chunk: _Chunk) -> bool:
    if chunk.kind[:1].isupper() or chunk.kind == b"fdAT" or chunk.end - chunk.start > xmp.MAX_BYTES:
        return False
    return zlib.crc32(chunk.kind + chunk.content(file)).to_bytes(4) != file.read(4)


def _text(file: BinaryIO, chunk: _Chunk) -> bytes:
    content = chunk.content(file)
    if chunk.kind == b"eXIf":
        return content
    text, compressed = content.partition(b"\0")[2], chunk.kind in (b"zTXt", b"iCCP")
    if compressed:
        text = text[1:]
    elif chunk.kind == b"iTXt":  # A flag, a method, a language and a translated key come first.
        text, compressed = text[2:].split(b"\0", 2)[-1], text[:1] == b"\1"
    with suppress(zlib.error):
        return zlib.decompressobj().decompress(text, xmp.MAX_BYTES) if compressed else text
    return b""


def _from_hex(text: bytes) -> bytes:
    """The block's name and length come first, on lines of their own."""
    with suppress(ValueError):
        return bytes.fromhex(text.split(b"\n", 3)[-1].replace(b"\n", b"").decode())
    return b""
