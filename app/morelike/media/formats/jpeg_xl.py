"""JPEG XL, through imagecodecs, since Pillow's plugin for it is GPL."""

import io
from contextlib import suppress
from typing import BinaryIO

from PIL import Image

from morelike.media import colour, xmp
from morelike.media.formats import iso_boxes, jpeg, jpeg_xl_header
from morelike.media.source import Source
from morelike.media.tags import Tags


def read(file: BinaryIO) -> Source:
    import imagecodecs

    file.seek(0)
    codestream, parts = file.read(jpeg_xl_header.MAX_BYTES), []
    if not codestream.startswith(b"\xff\x0a"):  # It is in a container, whole or in numbered parts.
        parts, codestream = list(iso_boxes.within(file)), b""
        for box in parts:
            if box.kind in (b"jxlc", b"jxlp") and len(codestream) < jpeg_xl_header.MAX_BYTES:
                codestream += box.read(file, jpeg_xl_header.MAX_BYTES)[4 * (box.kind == b"jxlp") :]
    header = jpeg_xl_header.parse(codestream)

    def load(shorter_side: int) -> Image.Image:
        file.seek(0)
        content = file.read()
        if any(box.kind == b"jbrd" for box in parts):  # A packed JPEG, with its colour profile.
            with suppress(imagecodecs.JpegxlError):  # Editing its metadata can prevent this.
                original = imagecodecs.jpegxl_decode_jpeg(content, numthreads=1)
                return jpeg.read(io.BytesIO(original)).load(shorter_side)
        values = imagecodecs.jpegxl_decode(content, index=0, keeporientation=True, numthreads=1)
        if header.channels == 1 and len(header.extra_channels) > header.has_alpha:
            values = values[0]  # imagecodecs gives such channels as planes.
        values = values.reshape(*header.size[::-1], -1)[..., : header.channels + header.has_alpha]
        shown, encoding = colour.scaled(values, header.bits), header.encoding
        if encoding.transfer == 1.0:  # In eight bits, linear light would lose its shadows.
            white = 1 if values.dtype.kind == "f" else 2**header.bits - 1
            for row, light in zip(shown, values[..., : header.channels], strict=True):
                row[:, : header.channels] = colour.from_linear(light / white)
            encoding = encoding._replace(transfer="srgb")
        picture = Image.fromarray(shown[..., 0] if shown.shape[2] == 1 else shown)
        picture.info["encoding"] = encoding
        return picture

    tags = Tags()
    for box in parts:
        if box.kind in (b"Exif", b"xml ", b"brob"):
            kind, content = box.kind, box.read(file, xmp.MAX_BYTES)
            with suppress(imagecodecs.BrotliError):
                if kind == b"brob":  # Another box, compressed.
                    kind = content[:4]
                    content = bytes(imagecodecs.brotli_decode(content[4:], out=2**22))
                if kind == b"Exif":
                    tags.add_exif(content[4 + int.from_bytes(content[:4]) :])
                elif kind == b"xml ":
                    tags.add_xmp(content)
    return Source(header.size, "image/jxl", load, header.orientation, tags)
