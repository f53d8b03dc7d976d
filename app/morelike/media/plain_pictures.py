"""Pictures for programs that do no more than `Image.open(file).convert("RGB")`, as loaders do.

They ignore the orientation, colour profiles and transparency, clip 16-bit values, and raise on
some files that viewers show.
"""

import io
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from morelike.media import colour, decoding
from morelike.media.formats import png, raw
from morelike.media.source import Source, from_pillow, open_with_pillow

# By media type: Pillow's name for the format, and how it is saved.
_FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    "image/jpeg": ("JPEG", {"quality": 95, "subsampling": "4:4:4"}),
    "image/png": ("PNG", {"compress_level": 3}),
    "image/webp": ("WEBP", {"lossless": True, "method": 0, "quality": 25}),
    "image/bmp": ("BMP", {}),
    "image/tiff": ("TIFF", {"compression": "tiff_adobe_deflate"}),
}
MOST_PIXELS = 178_956_970  # By default, Pillow raises on more.
_LONGEST_JPEG_SIDE = 65_000
_ROUNDING = 3  # Of 255. An sRGB profile changes values by up to so much.
_COLOURS = Image.fromarray(np.uint8(51 * np.indices((6, 6, 6)).T.reshape(6, 36, 3)))


def loads_as_shown(file: BinaryIO, max_megapixels: float) -> bool:
    """The header tells for most files, which saves decoding them."""
    source = decoding.open_source(file)
    if source.media_type not in _FORMATS or source.orientation != 1:
        return False
    if source.size[0] * source.size[1] > MOST_PIXELS:
        return False
    format = _FORMATS[source.media_type][0]
    if format == "PNG" and png.has_chunk_that_pillow_refuses(file):
        return False
    try:
        opened = open_with_pillow(file, format)
        if opened.mode in ("L", "RGB") and not (opened.has_transparency_data or source.is_deep):
            colours = _COLOURS.convert(opened.mode)
            if not _are_alike(colour.in_srgb_on_white(colours, opened.info), colours):
                return False
            file.seek(-2, io.SEEK_END)
            if format == "PNG" or (format == "JPEG" and file.read() == b"\xff\xd9"):
                return True
        loaded = decoding.pixels_of(_as_loaded(opened, source), max_megapixels)
    except Exception:  # Whatever Pillow raises here, it raises in a loader too.
        return False
    return _are_alike(loaded, decoding.pixels_of(decoding.open_source(file), max_megapixels))


def as_shown(file: BinaryIO, media_type: str, max_megapixels: float) -> bytes:
    """At full size, in 8-bit sRGB, with no metadata."""
    source = decoding.open_source(file)
    if source.media_type == raw.MEDIA_TYPE:
        source = raw.at_full_size(file)
    picture = decoding.pixels_of(source, max_megapixels, decoding.MAX_SIDE)
    format, options = _FORMATS[media_type]
    scale = min(1, (MOST_PIXELS / picture.width / picture.height) ** 0.5)
    if format == "JPEG":
        scale = min(scale, _LONGEST_JPEG_SIDE / max(picture.size))
    width, height = (max(1, int(scale * side)) for side in picture.size)
    picture = picture.resize((width, height))
    picture.info.clear()
    picture.save(content := io.BytesIO(), format, **options)
    return content.getvalue()


def _as_loaded(opened: Image.Image, source: Source) -> Source:
    def load(shorter_side: int) -> Image.Image:
        picture = from_pillow(opened, source.media_type).load(shorter_side)
        picture.info.clear()
        return picture.convert("RGB")

    return replace(source, load=load)


def _are_alike(one: Image.Image, other: Image.Image) -> bool:
    values, others = (np.asarray(each.convert("RGB"), np.int16) for each in (one, other))
    return values.shape == others.shape and bool(abs(values - others).max() <= _ROUNDING)
