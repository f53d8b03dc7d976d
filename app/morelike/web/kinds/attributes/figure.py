"""An attribute's scores as a figure for a paper: an SVG of the size that it is printed at."""

from typing import Literal

from pydantic import BaseModel, Field

from morelike.errors import Conflict
from morelike.exchange.export.formats import Download, file_stem
from morelike.kinds.attributes import scores
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.attributes.scores import By, Estimate, Interval, Line
from morelike.names import printable_name
from morelike.web.kinds.attributes.score_plot import MOST_PLOTTED, PLOTTED, Axis, Layout, embedded
from morelike.web.templating import render_text

# Lengths are in points.
_POINTS_A_MM = 72 / 25.4
_ROWS_HEIGHT = 580  # With the axis and a caption, this fills a journal's page.
_LOWEST_ROW, _HIGHEST_ROW = 10, 30
_RANK, _LETTER = 17, 4.2
_SHARE_FOR_NAMES = 0.3


class Options(BaseModel):
    series: Literal[By, "both"] | None = Field(
        None, description="By default, `votes` for a study, else `learned`"
    )
    names: bool = Field(False, description="The pictures' file names")
    width: float = Field(85, ge=50, le=300, description="In millimetres")
    interval: Interval = Interval.USUAL
    limit: int = Field(PLOTTED, ge=1, le=MOST_PLOTTED, description="How many, from the top")
    scope: Literal["pool", "best", "ranking"] = "pool"


def as_a_file(attribute: Attribute, options: Options) -> Download:
    """It has no title, since its caption will. Without `names`, no part of the file holds one."""
    usual = scores.usual(attribute.fit)
    by = usual if options.series in (None, "both") else options.series
    series: list[By] = ["votes", "learned"] if options.series == "both" else [by]
    table = scores.table(attribute.order_of(options.scope), by, options.limit, 0, options.interval)

    def estimates(line: Line) -> dict[By, Estimate]:
        both = {"votes": line.votes_only, "learned": line.learned}
        return {name: each for name in series if (each := both[name])}

    lines = [line for line in table.lines if estimates(line)]
    if not lines or not (table.summary.votes or attribute.fit.exists):
        raise Conflict(f"“{attribute.title}” has no such scores to plot yet. Answer some pairs.")
    images = attribute.images([line.image_id for line in lines])
    thumbnails = [embedded(attribute.snapshot.library, image) for image in images]
    names = [printable_name(image.path.rpartition("/")[2]) for image in images]

    width = round(options.width * _POINTS_A_MM, 1)
    step = round(min(max(_ROWS_HEIGHT / len(lines), _LOWEST_ROW), _HIGHEST_ROW, width / 8), 1)
    names_at = round(_RANK + (1.3 * step + 3 if any(thumbnails) else 0), 1)
    letters = min(max(map(len, names)), int(_SHARE_FOR_NAMES * width / _LETTER)) * options.names
    layout = Layout(width, round(names_at + letters * _LETTER + 4), int(width) - 6, letters)
    text = render_text(
        "figure.svg",
        options=options,
        series=series,
        rows=[*zip(map(estimates, lines), names, thumbnails, strict=True)],
        total=table.summary.total,
        axis=Axis.around(layout, [each for line in lines for each in estimates(line).values()]),
        step=step,
        thumbnails_at=_RANK,
        names_at=names_at,
    )
    name = file_stem(f"{attribute.title} figure") + ".svg"
    return Download(name, "image/svg+xml", iter([text.encode()]))
