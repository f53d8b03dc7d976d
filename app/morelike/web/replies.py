"""Collections, images and results as the API and the commands give them."""

from pydantic import BaseModel, Field

from morelike.collections import images
from morelike.collections.tables import UNFINISHED, Collection, Image, State
from morelike.encoders import ENCODERS
from morelike.index.library import Library
from morelike.storage.database import Moment, Transaction, fetch
from morelike.teaching.listing import Result, Results
from morelike.teaching.sessions.search import Verdict
from morelike.web.prefix import prefixed
from morelike.web.shapes import API, Listing


class ImageReply(BaseModel):
    id: int
    path: str
    width: int | None
    height: int | None
    thumbnail_url: str | None
    preview_url: str | None
    file_url: str | None


class RankedReply(ImageReply):
    score: float


class ResultReply(RankedReply):
    label: Verdict | None
    files: int = Field(description="In its tile. More than 1 only if the session folds")


class ResultsReply(Listing[ResultReply]):
    matches: int | None = Field(description="How many from the top are thought relevant")
    matches_exact: bool
    matching_files: int | None = Field(description="How many an export of the matches holds")
    total_files: int


class ProgressReply(BaseModel):
    activity: str
    done: int
    total: int = Field(description="0 while it is not known")
    seconds_left: float | None


class CollectionReply(BaseModel):
    id: int
    name: str
    encoder: str | None = Field(description="Null for imported vectors")
    reads_words: bool
    folder: str | None
    moved_from: str | None = Field(description="Its folder before the last scan, if that differs")
    state: State
    failure: str | None = Field(description="Why the state is `failed`")
    progress: ProgressReply | None
    images: int
    skipped: int
    missing: int = Field(description="Images whose files have gone. Their answers are kept")
    other_files: int = Field(description="Documents, videos and the like")
    created_at: Moment


def picture_url(image: Image, kind: str) -> str | None:
    if not image.has_picture:
        return None
    url = prefixed(f"{API}/images/{image.id}/{kind}")
    return url if kind == "file" else f"{url}?v={image.stamp[:32]}"


def describe_image(image: Image) -> ImageReply:
    return ImageReply(
        id=image.id,
        path=image.path,
        width=image.width,
        height=image.height,
        thumbnail_url=picture_url(image, "thumbnail"),
        preview_url=picture_url(image, "preview"),
        file_url=picture_url(image, "file"),
    )


def describe_results(results: Results) -> ResultsReply:
    def describe(result: Result) -> dict[str, object]:
        return vars(describe_image(result.image)) | vars(result)

    items = {"items": [*map(describe, results.items)], "matches_exact": results.fit.is_exact}
    return ResultsReply.model_validate(vars(results) | items)


def describe_progress(collection: Collection) -> ProgressReply | None:
    if collection.state not in UNFINISHED:
        return None
    if collection.activity is None:
        return ProgressReply(activity="Starting", done=0, total=0, seconds_left=None)
    return ProgressReply(
        activity=collection.activity,
        done=collection.done,
        total=collection.to_do,
        seconds_left=collection.seconds_left,
    )


def reads_words(collection: Collection) -> bool:
    return collection.encoder in ENCODERS and ENCODERS[collection.encoder].reads_words


def collection_now(library: Library, collection_id: int) -> CollectionReply:
    with library.database.read() as db:
        return describe_collection(db, collection_id)


def describe_collection(db: Transaction, collection_id: int) -> CollectionReply:
    collection = fetch(db, Collection, collection_id)
    return CollectionReply(
        id=collection.id,
        name=collection.name,
        encoder=collection.encoder,
        reads_words=reads_words(collection),
        folder=collection.folder,
        moved_from=collection.moved_from,
        state=collection.state,
        failure=collection.failure,
        progress=describe_progress(collection),
        created_at=collection.created_at,
        **images.counts(db, collection.id),
    )
