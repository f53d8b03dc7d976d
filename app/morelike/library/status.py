"""A collection's state and counts, as the API, the pages and the commands give them."""

from typing import Literal

from pydantic import BaseModel, Field

from morelike.encoders import ENCODERS
from morelike.library import extras, unlisted
from morelike.library.library import Library
from morelike.library.stacks import exposures
from morelike.library.tables import UNFINISHED, Collection, Image, State, Store, listed_images
from morelike.library.vectors.record_files import bytes_each
from morelike.storage import room
from morelike.storage.database import Moment, Transaction, count, fetch


class ProgressReply(BaseModel):
    activity: str
    done: int
    total: int = Field(description="0 while it is not known")
    seconds_left: float | None
    index_first: str | None = Field(
        None, description="The subfolder that is read before the others"
    )


class ExtraReply(BaseModel):
    state: Literal["off", "adding", "incomplete", "ready"]
    pictures: int = Field(description="How many have them. Copies count once")
    lacking: int = Field(description="How many have none yet")
    seconds_left: float | None
    problem: str | None = Field(description="Why the state is `incomplete`")
    bytes: int = Field(description="What they take on the disk now, even while they are off")
    bytes_per_picture: int


class FolderReply(BaseModel):
    id: int = Field(description="Within its collection")
    name: str = Field(description="Its pictures' paths begin with it. Empty for the first folder")
    folder: str
    moved_from: str | None = Field(description="Its place before the last scan, if that differs")
    problem: str | None = Field(description="Why it cannot be read. Its pictures stay listed")


class CountedFolder(FolderReply):
    images: int = Field(description="How many of its files are listed")


class CollectionReply(BaseModel):
    id: int
    name: str
    encoder: str | None = Field(
        description="Null for imported vectors. While it is being changed, the new one"
    )
    encoder_in_use: str | None = Field(description="The one whose vectors serve searches now")
    next_encoder: str | None = Field(description="It takes over once every picture is encoded")
    reads_words: bool
    folder: str | None = Field(description="The first of `folders`")
    moved_from: str | None = Field(description="Of that first folder")
    folders: list[FolderReply]
    state: State
    failure: str | None = Field(description="Why the state is `failed`")
    stopped: bool = Field(description="Whether it is `failed` because its work was stopped")
    watch_problem: str | None = Field(description="Why changes in its folder are not seen at once")
    progress: ProgressReply | None
    regions: ExtraReply | None = Field(description="Null if its vectors cannot have regions")
    looks: ExtraReply | None = Field(description="How pictures look. Null for imported vectors")
    images: int = Field(description="How many files are listed")
    pictures: int = Field(description="The same, but a RAW file and its JPEG count as one")
    skipped: int
    unread_clips: int = Field(description="Those of the skipped that need the video extra")
    missing: int = Field(description="Images whose files have gone. Their answers are kept")
    left_out: int = Field(description="Other programs' caches, and files only in the cloud")
    other_files: int = Field(description="Documents and the like")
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
        index_first=collection.index_first if collection.state == "indexing" else None,
    )


def describe_extra(collection: Collection, kind: str) -> ExtraReply | None:
    if collection.imported or kind not in extras.kinds_of(collection.encoder):
        return None
    each = bytes_each(extras.record_type(kind, collection.encoder))
    _, held, lacking, in_use = collection.stores.get(kind, Store("", in_use=False))
    is_off, is_short = not in_use, in_use and lacking > 0
    problem = collection.extras_problem if is_short else None
    is_adding = is_short and collection.state == "ready"
    return ExtraReply(
        state="off" if is_off else "incomplete" if problem else "adding" if lacking else "ready",
        pictures=held,
        lacking=lacking,
        seconds_left=collection.extras_seconds_left if is_adding else None,
        problem=problem,
        bytes=each * held,
        bytes_per_picture=each,
    )


def count_folders(db: Transaction, collection_id: int) -> list[CountedFolder]:
    collection, listed = fetch(db, Collection, collection_id), listed_images(collection_id)
    return [
        CountedFolder(
            folder=each.place,
            images=count(db, listed.where(collection.lies_in(each, Image.path))),
            **each._asdict(),
        )
        for each in collection.folders
    ]


def reads_words(collection: Collection) -> bool:
    return collection.encoder in ENCODERS and ENCODERS[collection.encoder].reads_words


def collection_now(library: Library, collection_id: int) -> CollectionReply:
    with library.database.read() as db:
        return describe_collection(db, collection_id)


def stuck_by(db: Transaction, collection: Collection) -> str | None:
    """A full disk, on which the indexer cannot even store that it has failed."""
    return room.shortage(db.info["folder"]) if collection.state in UNFINISHED else None


def describe_collection(db: Transaction, collection_id: int) -> CollectionReply:
    collection = fetch(db, Collection, collection_id)
    is_changing = collection.next_encoder and collection.state in UNFINISHED
    counts, stuck = unlisted.counts(db, collection.id), stuck_by(db, collection)
    return CollectionReply(
        id=collection.id,
        name=collection.name,
        encoder=collection.next_encoder if is_changing else collection.encoder,
        encoder_in_use=collection.encoder,
        next_encoder=collection.next_encoder,
        reads_words=reads_words(collection),
        folder=collection.folder,
        moved_from=collection.folders[0].moved_from if collection.folders else None,
        folders=[FolderReply(folder=each.place, **each._asdict()) for each in collection.folders],
        state="failed" if stuck else collection.state,
        failure=stuck or collection.failure,
        stopped=collection.is_stopped,
        watch_problem=collection.watch_problem,
        progress=None if stuck else describe_progress(collection),
        regions=describe_extra(collection, "regions"),
        looks=describe_extra(collection, "looks"),
        created_at=collection.created_at,
        **counts,
        pictures=counts["images"] - len(exposures.listed_pairs(db, collection.id)[1]),
    )
