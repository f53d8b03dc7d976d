"""A collection's state and counts, as the API, the pages and the commands give them."""

from pydantic import BaseModel, Field

from morelike.collections import images
from morelike.collections.tables import UNFINISHED, Collection, State
from morelike.encoders import ENCODERS
from morelike.index.library import Library
from morelike.storage.database import Moment, Transaction, fetch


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
