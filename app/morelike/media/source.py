"""`Source`, an open picture file, which each format's reader returns, and the error it raises."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from PIL import ExifTags, Image

from morelike.errors import UserError
from morelike.media.tags import Tags


class Unreadable(UserError):
    """A file cannot be decoded. The message gives the reason, and is shown after its name."""


@dataclass(frozen=True)
class Source:
    """A picture file that is open, and whose pixels are not decoded yet."""

    size: tuple[int, int]  # Before `orientation` is applied.
    media_type: str
    # Decodes the pixels. It may scale them down, but not below the given shorter side. The
    # picture's `info` has what `colour.in_srgb_on_white` needs.
    load: Callable[[int], Image.Image]
    orientation: int = 1  # As EXIF numbers it.
    tags: Tags = field(default_factory=Tags)
    pages: int = 1
    max_shrink: int = 1  # By how much `load` can scale a side down without ever holding it whole.
    is_deep: bool = False  # Whether `load` works out how many of 16 bits are in use.
    # As `load`, for a format whose grey at a large size is quicker to decode apart.
    load_grey: Callable[[int], Image.Image] | None = None
    # The rest is of a clip, whose `load` gives its cover.
    duration: float | None = None
    load_at: Callable[[float, int], Image.Image] | None = None  # As `load`, at that second.
    # One of each shot, the cover first. Each is at least as large as the given shorter side.
    frames: Callable[[int], list["Frame"]] = lambda _: []


class Frame(NamedTuple):
    second: float
    share: float  # Of the clip, that it stands for.
    source: Source


def from_pillow(picture: Image.Image, media_type: str) -> Source:
    def load(shorter_side: int) -> Image.Image:
        picture.draft(None, (shorter_side, shorter_side))
        picture.load()
        return picture

    tags = Tags()
    tags.add_exif(picture.info.get("exif"))
    tags.add_xmp(picture.info.get("xmp"))
    return Source(picture.size, media_type, load, _orientation(picture), tags)


def open_with_pillow(file: BinaryIO, format: str) -> Image.Image:
    file.seek(0)
    return Image.open(file, formats=[format])


def _orientation(picture: Image.Image) -> int:
    try:
        # Call the base class: PNG's override would decode the picture before its size is checked.
        orientation = Image.Image.getexif(picture).get(ExifTags.Base.Orientation, 1)
    except Exception:  # Broken EXIF can raise anything. Show the picture anyway, as viewers do.
        return 1
    return int(orientation) if orientation in range(1, 9) else 1
