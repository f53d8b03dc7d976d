"""REST routes of an attribute's scores and of studies. They lie below /attributes."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from morelike.errors import Conflict
from morelike.kinds.attributes import score_files, scores, study
from morelike.kinds.attributes.scores import By, Estimate, Interval, Summary
from morelike.kinds.attributes.study import FINEST_PRECISION, ROUGHEST_PRECISION, USUAL_PRECISION
from morelike.learning.ordering.study.sample_size import USUAL_NOISE
from morelike.storage.database import LARGEST_ID
from morelike.web.downloads import attachment, is_for_a_page
from morelike.web.kinds.attributes import TheAttribute, figure, score_plot
from morelike.web.kinds.attributes.score_plot import MOST_PLOTTED, PLOTTED
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import Id, Stretch

router = APIRouter()
downloads = APIRouter()  # Pages link to these routes too.

Scope = Annotated[
    Literal["pool", "best", "ranking"],
    Query(
        description="`best` is only the picks. `ranking` looks beyond the search that it came from"
    ),
]
ByOrUsual = Annotated[
    By | None, Query(description="By default, `votes` for a study, else `learned`")
]
Precision = Annotated[
    float,
    Field(
        ge=FINEST_PRECISION,
        le=ROUGHEST_PRECISION,
        description="The wanted mean half-width of the intervals from the votes alone",
    ),
]


class ScoresOfImage(Estimate, ImageReply):
    """`score`, `low` and `high` are the learned ones."""

    comparisons: int
    votes_only: Estimate | None = Field(description="Null if the image was never compared")
    apart_from_next: bool | None = Field(
        description="Whether the interval of its lead over the next image excludes 0"
    )


class ScoresReply(Summary):
    items: list[ScoresOfImage]


def _a_file(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


@router.get("/study-plan")
def plan_study(
    pictures: Annotated[int, Query(ge=2, le=LARGEST_ID)],
    precision: Precision = USUAL_PRECISION,
    noise: Annotated[float, Query(ge=0, le=10, description="The judges'")] = USUAL_NOISE,
    all_pairs: bool = False,
) -> study.Plan:
    """About how many answers a study of so many pictures will take."""
    return study.plan(pictures, precision, noise, all_pairs=all_pairs)


@router.get("/{attribute_id}/study")
def get_study_progress(attribute: TheAttribute) -> study.Progress:
    if attribute.settings.study is None:
        raise Conflict(f"“{attribute.title}” is not a study. Give it a `study`.")
    return study.progress(attribute.fit)


@router.get("/{attribute_id}/scores")
def get_scores(
    attribute: TheAttribute,
    stretch: Stretch,
    by: By = "learned",
    scope: Scope = "pool",
    interval: Interval = Interval.USUAL,
) -> ScoresReply:
    """Strongest first. The unit gives the images' true scores a mean of 0 and a deviation of 1."""
    table = scores.table(attribute.order_of(scope), by, stretch.limit, stretch.offset, interval)
    images = attribute.images([line.image_id for line in table.lines])
    items = [
        ScoresOfImage.model_validate(vars(describe_image(image)) | vars(line) | vars(line.learned))
        for image, line in zip(images, table.lines, strict=True)
    ]
    return ScoresReply(**dict(table.summary), items=items)


@downloads.get("/{attribute_id}/scores.csv", **_a_file("text/csv"))
def export_scores(
    request: Request,
    attribute: TheAttribute,
    by: ByOrUsual = None,
    scope: Scope = "pool",
    interval: Interval = Interval.USUAL,
) -> Response:
    """`score`, `low`, `high` and `rank` are those of `by` or, in a study, of the votes alone."""
    table = score_files.table(
        attribute,
        scope,
        by or scores.usual(attribute.fit),
        interval,
        for_excel=is_for_a_page(request),
    )
    return attachment(request, table)


@downloads.get("/{attribute_id}/scores.svg", **_a_file("image/svg+xml"))
def export_score_plot(
    request: Request,
    attribute: TheAttribute,
    by: ByOrUsual = None,
    scope: Scope = "pool",
    limit: Annotated[int, Query(ge=1, le=MOST_PLOTTED)] = PLOTTED,
    offset: Id = 0,
) -> Response:
    """A stretch of the scores with error bars and thumbnails. It needs no other file."""
    by = by or scores.usual(attribute.fit)
    return attachment(request, score_plot.as_a_file(attribute, scope, by, limit, offset))


@downloads.get("/{attribute_id}/figure.svg", **_a_file("image/svg+xml"))
def export_figure(
    request: Request, attribute: TheAttribute, options: Annotated[figure.Options, Query()]
) -> Response:
    """The scores for a paper, with type of 7 and 8 points at the width that is asked for."""
    return attachment(request, figure.as_a_file(attribute, options))


@downloads.get("/{attribute_id}/method.txt", **_a_file("text/plain"))
def export_method(
    request: Request, attribute: TheAttribute, interval: Interval = Interval.USUAL
) -> Response:
    """A short account of how the scores were made, with its counts and references."""
    return attachment(request, score_files.method(attribute, interval))
