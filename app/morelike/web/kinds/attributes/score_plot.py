"""The plot of an attribute's two scores with their error bars, as SVG."""

import base64
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import PIL.Image

from morelike.exchange.export.formats import Download, file_stem
from morelike.kinds.attributes import scores
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.attributes.scores import By, Estimate, Line, Table
from morelike.library import picture_files
from morelike.library.library import Library
from morelike.library.tables import Image
from morelike.media.decoding import as_jpeg
from morelike.names import printable_name
from morelike.web.replies import picture_url
from morelike.web.templating import render_text

PLOTTED, MOST_PLOTTED = 50, 500  # Pictures.
_EMBEDDED_SIDE = 160  # Pixels, which is enough for a thumbnail in print.


@dataclass(frozen=True)
class Layout:
    """Widths and places, in the SVG's own pixels."""

    width: float
    left: int  # Of the bars.
    right: int
    name_length: int  # In characters. With 0, a picture's thumbnail stands alone.


WIDE, NARROW = Layout(900, 256, 780, 18), Layout(366, 116, 326, 0)


@dataclass(frozen=True)
class Axis:
    layout: Layout
    low: int
    high: int

    @classmethod
    def around(cls, layout: Layout, estimates: Sequence[Estimate]) -> "Axis":
        low = math.floor(min((each.low for each in estimates), default=-1))
        high = math.ceil(max((each.high for each in estimates), default=1))
        return cls(layout, low, max(high, low + 1))

    @property
    def ticks(self) -> range:
        return range(self.low, self.high + 1, math.ceil((self.high - self.low) / 10))

    def x(self, score: float) -> float:
        share = (score - self.low) / (self.high - self.low)
        return round(self.layout.left + (self.layout.right - self.layout.left) * share, 1)


@dataclass(frozen=True)
class _Entry:
    line: Line
    name: str
    thumbnail: str | None


def for_a_page(attribute: Attribute, table: Table, by: By) -> dict[str, str]:
    """A drawing for wide screens and one for narrow, since text must not shrink with the plot."""
    images = attribute.images([line.image_id for line in table.lines])
    thumbnails = [picture_url(image, "thumbnail") for image in images]
    return {
        name: _drawn(attribute, table, by, images, thumbnails, layout, stands_alone=False)
        for name, layout in (("wide", WIDE), ("narrow", NARROW))
    }


def as_a_file(attribute: Attribute, scope: str, by: By, limit: int, offset: int) -> Download:
    """It holds its thumbnails, its title and its legend."""
    table = scores.table(attribute.order_of(scope), by, limit, offset)
    images = attribute.images([line.image_id for line in table.lines])
    thumbnails = [embedded(attribute.snapshot.library, image) for image in images]
    text = _drawn(attribute, table, by, images, thumbnails, WIDE, stands_alone=True)
    name = file_stem(f"{attribute.title} scores") + ".svg"
    return Download(name, "image/svg+xml", iter([text.encode()]))


def embedded(library: Library, image: Image) -> str | None:
    if not image.has_picture:
        return None
    thumbnail = PIL.Image.open(
        io.BytesIO(picture_files.thumbnail(library, image)), formats=["JPEG"]
    )
    return f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(thumbnail, _EMBEDDED_SIDE)).decode()}"


def _drawn(
    attribute: Attribute,
    table: Table,
    by: By,
    images: Sequence[Image],
    thumbnails: Sequence[str | None],
    layout: Layout,
    *,
    stands_alone: bool,
) -> str:
    estimates = [each for line in table.lines for each in (line.learned, line.votes_only) if each]
    names = [printable_name(image.path) for image in images]  # XML cannot hold control characters.
    return render_text(
        "scores.svg",
        title=printable_name(attribute.title),
        entries=[*map(_Entry, table.lines, names, thumbnails)],
        summary=table.summary,
        by=by,
        layout=layout,
        stands_alone=stands_alone,
        axis=Axis.around(layout, estimates),
    )
