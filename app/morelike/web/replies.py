"""Images and results as the API and the commands give them."""

from typing import Literal

from pydantic import BaseModel, Field

from morelike.library.tables import Image
from morelike.teaching.listing import Result, Results
from morelike.web.prefix import prefixed
from morelike.web.schemas import API, Listing


class ImageReply(BaseModel):
    id: int
    path: str
    width: int | None
    height: int | None
    taken_at: str | None = Field(description="Local time, such as 2021-06-05T14:30:00")
    camera: str | None
    rating: int | None = Field(description="Stars from a photo editor, 0 to 5, or −1 if rejected")
    keywords: list[str]
    duration: float | None = Field(description="A clip's length in seconds")
    at: float | None = Field(description="In a search: the second of a clip that fits best")
    thumbnail_url: str | None
    preview_url: str | None
    file_url: str | None


class RankedReply(ImageReply):
    score: float


class ResultReply(RankedReply):
    label: Literal["relevant", "not_relevant", "skipped"] | None
    files: int = Field(description="In its tile. More than 1 only if the session folds")


class ResultsReply(Listing[ResultReply]):
    matches: int | None = Field(description="How many from the top are thought relevant")
    matches_exact: bool
    matching_files: int | None = Field(description="How many an export of the matches holds")
    total_files: int


def picture_url(image: Image, kind: str, at: float | None = None) -> str | None:
    """Of a clip, the frame `at` that second, or else the one that it is shown at."""
    if not image.has_picture:
        return None
    url = prefixed(f"{API}/images/{image.id}/{kind}")
    frame = "" if (at := image.at if at is None else at) is None else f"&at={at}"
    return url if kind == "file" else f"{url}?v={image.url_version}{frame}"


def describe_image(image: Image) -> ImageReply:
    return ImageReply(
        id=image.id,
        path=image.path,
        width=image.width,
        height=image.height,
        taken_at=image.taken_at.isoformat(timespec="seconds") if image.taken_at else None,
        camera=image.camera,
        rating=image.rating,
        keywords=image.keywords or [],
        duration=image.duration,
        at=image.at,
        thumbnail_url=picture_url(image, "thumbnail"),
        preview_url=picture_url(image, "preview"),
        file_url=picture_url(image, "file"),
    )


def describe_results(results: Results) -> ResultsReply:
    def describe(result: Result) -> dict[str, object]:
        return vars(describe_image(result.image)) | vars(result)

    items = {"items": [*map(describe, results.items)], "matches_exact": results.fit.is_exact}
    return ResultsReply.model_validate(vars(results) | items)
