"""Reads a picture as a viewer shows it: upright, in sRGB, on white."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from morelike.errors import TooLarge, UserError

# Naming the formats keeps Pillow from opening EPS and the like.
_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "JPEG2000"]
with suppress(ImportError):  # The `heic` extra.
    import pillow_heif

    pillow_heif.register_heif_opener()
    _FORMATS.append("HEIF")

Image.MAX_IMAGE_PIXELS = None  # `decode` applies the max_megapixels setting instead.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # About odd metadata.

ENCODER_SIDE = 256
THUMBNAIL_SIDE = 400
PREVIEW_SIDE = 2000
_HUGE_PIXELS = 50_000_000
_one_huge_picture_at_a_time = threading.Lock()
_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
_ORIENTATIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Unreadable(UserError):
    """A file cannot be decoded. The message gives the reason, and is shown after its name."""


class NotAPicture(Unreadable):
    pass


@dataclass(frozen=True)
class Header:
    width: int  # At full size, as displayed.
    height: int
    media_type: str
    taken_at: datetime | None = None
    camera: str | None = None


@dataclass(frozen=True)
class Decoded:
    header: Header
    picture: Image.Image  # RGB, and perhaps reduced.


def read_header(file: BinaryIO) -> Header:
    with _opened(file) as picture:
        return _header(picture, picture.size)


def decode(file: BinaryIO, max_megapixels: float, shorter_side: int = ENCODER_SIDE) -> Decoded:
    """Decode the first frame, scaled down for speed, but never below `shorter_side` on a side."""
    with _opened(file) as source:
        size = source.size
        if size[0] * size[1] > max_megapixels * 1e6:
            raise TooLarge(
                f"The picture has {size[0] * size[1] / 1e6:,.0f} megapixels, and the limit is "
                f"{max_megapixels:g}. Make it smaller, or raise the limit in the settings."
            )
        source.draft(None, (shorter_side, shorter_side))
        huge = source.width * source.height > _HUGE_PIXELS
        with _one_huge_picture_at_a_time if huge else nullcontext():
            source.load()
            header, turn = _header(source, size), _orientation(source)
            picture = _in_eight_bits(source).reduce(max(1, min(source.size) // (2 * shorter_side)))
        gamma = None if "srgb" in source.info else source.info.get("gamma")
        picture = _in_srgb_on_white(picture, source.info.get("icc_profile"), gamma)
        return Decoded(header, picture if turn is None else picture.transpose(turn))


def as_jpeg(picture: Image.Image, longer_side: int) -> bytes:
    small = picture.copy()
    small.thumbnail((longer_side, longer_side))
    content = io.BytesIO()
    # Small pictures are shown enlarged, where chroma subsampling would visibly smear colours.
    subsampling = "4:4:4" if max(small.size) < ENCODER_SIDE else "4:2:0"
    small.save(content, "JPEG", quality=85, subsampling=subsampling, comment=b"")
    return content.getvalue()


@contextmanager
def _opened(file: BinaryIO) -> Iterator[Image.Image]:
    try:
        file.seek(0)
        with Image.open(file, formats=_FORMATS) as picture:
            yield picture
    except UnidentifiedImageError:
        raise _unidentified(file) from None
    except UserError:
        raise
    except MemoryError:
        raise Unreadable(
            "There is not enough memory to read it. Free some, and try again."
        ) from None
    except Exception as error:  # Pillow's decoders raise many exception types on a damaged file.
        raise Unreadable(f"The picture is damaged or cut short ({error}).") from error


def _unidentified(file: BinaryIO) -> Unreadable:
    file.seek(0)
    start = file.read(12)
    if not start:
        return NotAPicture("The file is empty.")
    if start[4:] in (b"ftypheic", b"ftypheix", b"ftypmif1") and "HEIF" not in _FORMATS:
        return Unreadable("HEIC pictures need morelike's heic extra. Install it and try again.")
    return NotAPicture(
        "The file is not a picture that can be read. "
        "Use JPEG, PNG, WebP, AVIF, TIFF, GIF, BMP or JPEG 2000."
    )


def _orientation(picture: Image.Image) -> Image.Transpose | None:
    if picture.format == "TIFF":
        return None  # Pillow applies a TIFF's orientation itself.
    try:
        return _ORIENTATIONS.get(_exif(picture).get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken EXIF can raise anything. Show the picture anyway, as viewers do.
        return None


def _exif(picture: Image.Image) -> Image.Exif:
    # Call the base class: PNG's override would decode the picture before its size is checked.
    return Image.Image.getexif(picture)


def _header(picture: Image.Image, size: tuple[int, int]) -> Header:
    sideways = _orientation(picture) in (
        _ORIENTATIONS[5],
        _ORIENTATIONS[6],
        _ORIENTATIONS[7],
        _ORIENTATIONS[8],
    )
    width, height = size[::-1] if sideways else size
    kind = "JPEG" if picture.format == "MPO" else picture.format
    media_type = Image.MIME.get(kind or "", "application/octet-stream")
    return Header(width, height, media_type, *_date_and_camera(picture))


def _date_and_camera(picture: Image.Image) -> tuple[datetime | None, str | None]:
    """Read the date and the camera from the EXIF block. Either is None if it is unreadable."""
    try:
        exif, tags = _exif(picture), ExifTags.Base
        found = dict(exif) | exif.get_ifd(ExifTags.IFD.Exif)
    except Exception:  # Broken EXIF can raise anything, but the picture itself is still usable.
        return None, None
    make, model, moment = (
        "".join(filter(str.isprintable, text)).strip() if isinstance(text, str) else ""
        for text in map(found.get, (tags.Make, tags.Model, tags.DateTimeOriginal))
    )
    brand, taken_at = make.partition(" ")[0], None
    with suppress(ValueError, TypeError):  # Cameras with no clock write zeros or blanks.
        taken_at = datetime(*map(int, re.findall("[0-9]{1,4}", moment)[:6]))  # type: ignore[arg-type]
    camera = model if model.lower().startswith(brand.lower()) else f"{brand} {model}".strip()
    return taken_at, camera[:100] or None


def _in_eight_bits(picture: Image.Image) -> Image.Image:
    """The picture in mode L, LA, RGB, RGBA or CMYK."""
    if picture.mode.startswith(("I", "F")):  # `convert` would clip these, not scale them.
        values = np.asarray(picture)
        if picture.mode.startswith("I;16"):
            grey = Image.fromarray((values >> 8).astype(np.uint8))
        else:  # 32-bit values have no agreed range.
            values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
            values -= values.min()
            grey = Image.fromarray((values / (values.max() or 1) * 255).astype(np.uint8))
        if "transparency" in picture.info:
            grey.putalpha(Image.fromarray(values != picture.info["transparency"]))
        return grey
    if picture.has_transparency_data:
        return picture if picture.mode in ("LA", "RGBA") else picture.convert("RGBA")
    if picture.mode in ("L", "RGB", "CMYK"):
        return picture
    return picture.convert("L" if picture.mode == "1" else "RGB")


def _in_srgb_on_white(
    picture: Image.Image, profile: bytes | None, gamma: float | None
) -> Image.Image:
    alpha = picture.getchannel("A") if picture.mode.endswith("A") else None
    if alpha is not None:
        picture = picture.convert(picture.mode[:-1])
    if profile:
        # Viewers ignore a profile that is broken, or that does not fit the picture.
        with suppress(ImageCms.PyCMSError):
            source = io.BytesIO(profile)
            picture = ImageCms.profileToProfile(picture, source, _SRGB, outputMode="RGB") or picture
    picture = picture.convert("RGB")
    # Apply a PNG's gamma, unless it is about 1 / 2.2, which by convention means sRGB.
    if gamma and not profile and abs(2.2 * gamma - 1) > 0.05:
        light = np.linspace(0, 1, 256) ** (1 / gamma)
        srgb = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
        picture = picture.point(np.rint(255 * srgb).astype(int).tolist() * 3)
    if alpha is None:
        return picture
    return Image.composite(picture, Image.new("RGB", picture.size, "white"), alpha)
