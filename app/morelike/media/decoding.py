"""Reads a picture as a viewer shows it: upright, in sRGB, on white."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image, UnidentifiedImageError

from morelike.errors import TooLarge, UserError
from morelike.media import colour, formats, sidecars
from morelike.media.source import Frame, Source
from morelike.media.source import Unreadable as Unreadable
from morelike.media.tags import Tags

Image.MAX_IMAGE_PIXELS = None  # `decode` applies the max_megapixels setting instead.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # About odd metadata.

ENCODER_SIDE = 256
THUMBNAIL_SIDE = 400
PREVIEW_SIDE = 2000
_FOCUS_SIDE = 1200  # With less on its shorter side, a picture hides blur that is plain at 100%.
MAX_SIDE = 1_000_000  # Each row costs memory and time, however few pixels it has.
_LEGIBLE_SIDE = 720
_MAX_JPEG_SIDE = 65_000
_HUGE_PIXELS = 50_000_000
_one_huge_picture_at_a_time = threading.Lock()
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Header:
    width: int  # At full size, as displayed.
    height: int
    media_type: str
    taken_at: datetime | None = None
    camera: str | None = None
    pages: int = 1  # Of a TIFF. Only the first is shown.
    rating: int | None = None
    keywords: list[str] | None = None
    picked: bool = False
    duration: float | None = None  # Of a clip, in seconds.


@dataclass(frozen=True)
class Decoded:
    header: Header
    picture: Image.Image  # RGB, and perhaps reduced.


def open_source(file: BinaryIO, format: formats.Format | None = None) -> Source:
    """Read all but the pixels. The file must stay open until `pixels_of` has those."""
    with _explained():
        source = (format or formats.recognise(file)).read(file)
        if not all(isinstance(side, int) and side > 0 for side in source.size):
            raise ValueError("it has no width or no height")
        return source


def header_of(source: Source) -> Header:
    width, height = source.size[::-1] if source.orientation in range(5, 9) else source.size
    own: dict[str, Any] = {"pages": source.pages, "duration": source.duration}
    return Header(width, height, source.media_type, **own | facts_in(source.tags))


def facts_in(tags: Tags) -> dict[str, Any]:
    """The fields of a Header that a sidecar can change."""
    return {
        "taken_at": tags.taken_at(),
        "camera": tags.camera(),
        "rating": tags.rating(),
        "keywords": tags.keywords() or None,
        "picked": tags.is_picked(),
    }


def header_at(path: Path, source: Source) -> Header:
    """The header of a file in a folder, with what its sidecars and its name add."""
    sidecars.add_to(source.tags, path)
    return header_of(source)


def pixels_of(
    source: Source, max_megapixels: float, shorter_side: int = ENCODER_SIDE
) -> Image.Image:
    """The first frame, scaled down for speed, but never below `shorter_side` on a side."""
    width, height = source.size
    if width * height > max_megapixels * 1e6:
        raise TooLarge(
            f"The picture has {width * height / 1e6:,.0f} megapixels, and the limit is "
            f"{max_megapixels:g}. Make it smaller, or raise the limit in the settings."
        )
    if max(width, height) > MAX_SIDE:
        raise TooLarge(
            f"The picture is {width:,} × {height:,} pixels, and the limit for a side is "
            f"{MAX_SIDE:,}. Make it smaller, or cut it into parts."
        )
    shrink = min(source.max_shrink, max(1, min(width, height) // shorter_side))
    huge = width * height / shrink**2 > _HUGE_PIXELS
    with _explained():
        with _one_huge_picture_at_a_time if huge else nullcontext():
            loaded = source.load(shorter_side)
            factor = max(1, min(loaded.size) // (2 * shorter_side))
            picture, info = colour.in_eight_bits(loaded).reduce(factor), loaded.info
            # Free the full-size pixels before the next picture takes its turn, but not the file.
            Image.Image.close(loaded)
        picture = colour.in_srgb_on_white(picture, info)
    return _upright(picture, source)


def pixels_and_grey(source: Source, max_megapixels: float) -> tuple[Image.Image, Image.Image]:
    """What `pixels_of` gives, and the picture in grey at a size that shows its focus."""
    greys = []

    def load(shorter_side: int) -> Image.Image:
        large = loaded = source.load(shorter_side)
        if source.load_grey and min(loaded.size) < min(*source.size, _FOCUS_SIDE):
            large = source.load_grey(_FOCUS_SIDE)
        grey = colour.in_eight_bits(large).convert("L")
        greys.append(grey.reduce(max(min(grey.size) // _FOCUS_SIDE, 1)))
        return loaded

    return pixels_of(replace(source, load=load), max_megapixels), _upright(greys[0], source)


def _upright(picture: Image.Image, source: Source) -> Image.Image:
    turn = _TURNS.get(source.orientation)
    return picture if turn is None else picture.transpose(turn)


def frames_of(source: Source, max_megapixels: float) -> list[tuple[Frame, Image.Image]]:
    """A clip's frames with their pixels, the cover first. A picture has none."""
    with _explained():
        frames = source.frames(ENCODER_SIDE)
    return [(frame, pixels_of(frame.source, max_megapixels)) for frame in frames]


def decode(
    file: BinaryIO, max_megapixels: float, shorter_side: int = ENCODER_SIDE, at: float | None = None
) -> Decoded:
    """A clip gives its cover, or its frame `at` that second."""
    source = open_source(file)
    if at is not None and source.load_at:
        source = replace(source, load=partial(source.load_at, at))
    return Decoded(header_of(source), pixels_of(source, max_megapixels, shorter_side))


def tags_of(path: Path) -> Tags:
    """What the file and its sidecars say, with no pixel decoded. Raises OSError or Unreadable."""
    with path.open("rb") as file, _explained():
        tags = sidecars.own_tags(file)
    sidecars.add_to(tags, path)
    return tags


def as_preview(picture: Image.Image) -> bytes:
    """A JPEG of PREVIEW_SIDE, or longer where that would leave a screenshot too narrow to read."""
    legible = _LEGIBLE_SIDE * max(picture.size) // min(picture.size)
    return as_jpeg(picture, min(max(PREVIEW_SIDE, legible), _MAX_JPEG_SIDE))


def at_full_size(picture: Image.Image) -> bytes:
    """Good enough to judge focus and noise by."""
    return as_jpeg(picture, _MAX_JPEG_SIDE, quality=95)


def as_jpeg(picture: Image.Image, longer_side: int, quality: int = 85) -> bytes:
    small = picture.copy()
    small.thumbnail((longer_side, longer_side))
    content = io.BytesIO()
    # Small pictures are shown enlarged, where chroma subsampling would visibly smear colours.
    subsampling = "4:4:4" if max(small.size) < ENCODER_SIDE else "4:2:0"
    small.save(content, "JPEG", quality=quality, subsampling=subsampling, comment=b"")
    return content.getvalue()


def is_whole_jpeg(content: bytes) -> bool:
    """Whether what `as_jpeg` gave is still there from its first marker to its last."""
    return content.startswith(b"\xff\xd8") and content.endswith(b"\xff\xd9")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except UnidentifiedImageError:
        raise Unreadable(
            "The picture is damaged or cut short, or is of a rare kind. If a viewer shows it, "
            "save it again from there."
        ) from None
    except MemoryError:
        raise Unreadable(
            "There is not enough memory to read it. Free some, and try again."
        ) from None
    except Exception as error:  # The decoders raise many exception types on a damaged file.
        raise Unreadable(f"The picture is damaged or cut short ({error}).") from error
