"""TIFF. Pillow reads the kinds that photographers use, and tifffile those of science."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from morelike.errors import TooLarge
from morelike.media import bit_depth, colour, exif
from morelike.media.source import Source, Unreadable, from_pillow, open_with_pillow
from morelike.media.tags import Tags

logging.getLogger("tifffile").disabled = True  # It logs each oddity in a file's tags.
logging.getLogger("PIL.TiffImagePlugin").disabled = True  # And Pillow each file of many bands.

# Of a page's values. The limit on pixels does not bound a file of many bands.
MAX_BYTES = 2 * 10**9
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_PREMULTIPLIED, _ALPHA = 1, 2
_UNSIGNED = 1
_JPEG_COMPRESSION, _WEBP_COMPRESSION = 7, 50001
_SMALLER_COPY_OR_MASK = 0b101
_GDAL_NO_DATA = 42113


def read(file: BinaryIO) -> Source:
    tags = Tags()
    tags.add_tiff(file)
    kinds = [exif.value(page, Tag.NewSubfileType) for page in exif.directories(file)]
    pages = sum(not (isinstance(kind, int) and kind & _SMALLER_COPY_OR_MASK) for kind in kinds)
    source = _with_pillow(file, tags) or _with_tifffile(file, tags)
    return replace(source, tags=tags, pages=max(pages, 1))


def _with_pillow(file: BinaryIO, known: Tags) -> Source | None:
    """None for the kinds that Pillow refuses, and for those that it opens but gets wrong."""
    with suppress(UnidentifiedImageError, ValueError):
        picture: Any = open_with_pillow(file, "TIFF")
        tags = picture.tag_v2
        bits = tags.get(Tag.BitsPerSample, (1,))[0]
        in_planes = tags.get(Tag.PlanarConfiguration) == 2 and tags.get(Tag.SamplesPerPixel, 1) > 1
        compression = tags.get(Tag.Compression, 1)
        is_big_endian_number = tags.prefix == b"MM" and picture.mode in ("I", "F")
        # Pillow's way would count the gaps in a map as values, and they would set its range.
        may_have_gaps = (picture.mode == "F" and not in_planes) or (
            picture.mode in ("I", "F") and _GDAL_NO_DATA in tags
        )
        is_deep = (
            bits == 16
            and (picture.mode.startswith("RGB") or (picture.mode[:4] == "I;16" and not in_planes))
            and not bit_depth.is_photograph(picture.info, known)
        )
        if not (
            bits == 12
            or is_deep
            or may_have_gaps
            or (bits > 8 and tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO)
            or (bits > 8 and in_planes and compression == 1)
            or (is_big_endian_number and compression != 1)
            or (bits == 32 and tags.get(Tag.SampleFormat, (_UNSIGNED,))[0] == _UNSIGNED)
            or compression == _WEBP_COMPRESSION
        ):
            # Pillow applies a TIFF's orientation itself.
            return Source(picture.size, "image/tiff", from_pillow(picture, "image/tiff").load)
    return None


def _with_tifffile(file: BinaryIO, known: Tags) -> Source:
    import tifffile

    file.seek(0)
    page = tifffile.TiffFile(file).pages.first
    orientation = int(page.tags.valueof(Tag.Orientation, 1))
    is_deep = (
        (page.bitspersample, page.sampleformat) == (16, _UNSIGNED)
        and page.photometric in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB)
        and not bit_depth.is_photograph({"icc_profile": page.iccprofile}, known)
    )
    size, load = (page.imagewidth, page.imagelength), partial(_decoded, page, is_deep)
    return Source(size, "image/tiff", load, orientation, is_deep=is_deep)


def _decoded(page: Any, is_deep: bool, shorter_side: int) -> Image.Image:
    if page.nbytes > MAX_BYTES:
        raise TooLarge(
            f"The TIFF's bands hold {page.nbytes / 1e9:,.1f} GB, and the limit is "
            f"{MAX_BYTES / 1e9:g} GB. Export fewer bands, or a smaller picture."
        )
    # The axes are the planes, the depth, the height, the width and the interleaved samples.
    values = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    values = np.moveaxis(values, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
    bits = page.bitspersample
    if is_deep:
        most = int(np.max(page.tags.valueof(Tag.MaxSampleValue, 0)))
        stated = most.bit_length() if (most + 1).bit_count() == 1 else 16
        bits = bit_depth.in_use(values[..., : 3 if page.photometric == _RGB else 1], stated)
    if values.shape[2] > 1:
        # Converting takes several copies, so skip pixels, but leave enough to average over.
        step = max(1, min(values.shape[:2]) // (8 * shorter_side))
        values = values[::step, ::step]
    first_extra = values.shape[2] - len(page.extrasamples)
    extras = {kind: first_extra + index for index, kind in enumerate(page.extrasamples)}
    alpha_band = extras.get(_ALPHA, extras.get(_PREMULTIPLIED))
    if alpha_band is None:
        picture = _picture(page, values, bits)
    else:
        picture = _picture(page, np.delete(values, alpha_band, axis=2), bits)
        picture = picture.convert("RGB")
        alpha = values[..., alpha_band]
        alpha_bits = bit_depth.of_alpha(alpha, bits, page.bitspersample)
        picture.putalpha(Image.fromarray(colour.scaled(alpha, alpha_bits)))
        if _ALPHA not in extras:
            picture = Image.frombytes("RGBa", picture.size, picture.tobytes()).convert("RGBA")
    picture.info["icc_profile"] = page.iccprofile
    return picture


def _picture(page: Any, bands: np.ndarray, bits: Any) -> Image.Image:
    kind = page.photometric
    if kind == _PALETTE:
        return Image.fromarray(colour.scaled(page.colormap.T, 16)[bands[..., 0]])
    if kind == _CMYK:
        size = bands.shape[1], bands.shape[0]
        return Image.frombytes("CMYK", size, _as_bytes(page, bands[..., :4], bits).tobytes())
    # tifffile converts YCbCr to RGB if it is compressed as JPEG.
    if kind not in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB) and not (
        kind == _YCBCR and page.compression == _JPEG_COMPRESSION
    ):
        raise Unreadable("This kind of TIFF cannot be read. Export it in RGB or in grey.")
    # Of many bands, the first three are shown as red, green and blue, as mapping programs do.
    shown = _as_bytes(page, bands[..., :3] if bands.shape[2] >= 3 else bands[..., 0], bits)
    return Image.fromarray(255 - shown if kind == _WHITE_IS_ZERO else shown)


def _as_bytes(page: Any, values: np.ndarray, bits: Any) -> np.ndarray:
    """A picture's values are scaled from their type's range, and measurements from their own."""
    is_colour = page.photometric not in (_WHITE_IS_ZERO, _BLACK_IS_ZERO)
    if isinstance(bits, tuple):  # Such as 5, 6 and 5, which tifffile has scaled to bytes.
        return values
    if values.dtype.kind in "ub" and (is_colour or bits <= 8 or (bits <= 16 and values.ndim == 2)):
        return colour.scaled(values, bits)
    known = np.isfinite(values)
    # `page.nodata` is 0 for the commonest mark, which is the lowest float32.
    with suppress(TypeError, ValueError), np.errstate(over="ignore"):
        known &= values != float(page.tags.valueof(_GDAL_NO_DATA))
    # White is 1 in a floating-point photograph, though its highlights may be brighter.
    if values.dtype.kind == "f" and is_colour and np.mean(known & (abs(values) > 1)) < 0.25:
        return colour.scaled(np.where(known, values, 0), bits)
    return colour.stretched(np.where(known, values, values[known].min() if known.any() else 0))
