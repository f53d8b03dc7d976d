"""The cards of albums and subjects. A cover comes from what is stored, with no fitting."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from morelike.library import images
from morelike.library.stacks import exposures
from morelike.library.tables import Album, Image
from morelike.names import counted
from morelike.selection.resolving import members, resolve
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection
from morelike.teaching.subject import AnySubject

COVER_PICTURES = 3
_CANDIDATES = 12  # Some may be missing, or be the RAW files of others.


@dataclass(frozen=True)
class Card:
    path: str
    title: str
    size: str
    within: str  # The name of its collection or album.
    updated_at: datetime
    cover: Sequence[Image]
    upload_ids: Sequence[int] = ()
    is_untaught: bool = False  # Its cover then only shows where it works.
    is_pending: bool = False  # The page fetches its size and its cover afterwards.


def album_card(snapshot: Snapshot, album: Album) -> Card:
    if not album.follows:
        return filled_album_card(snapshot, album)
    path, within = f"/albums/{album.id}", snapshot.collection(album.collection_id).name
    return Card(path, album.name, "Live", within, album.updated_at, [], is_pending=True)


def filled_album_card(snapshot: Snapshot, album: Album) -> Card:
    """That of a live album needs a fit."""
    collection, pictures = (
        snapshot.collection(album.collection_id),
        resolve(snapshot, Selection.of_album(album)),
    )
    cover, size = _cover(snapshot, collection.id, pictures.ids), counted(pictures.count, "picture")
    size += ", live" if album.follows else ""
    return Card(f"/albums/{album.id}", album.name, size, collection.name, album.updated_at, cover)


def subject_card(subject: AnySubject) -> Card:
    snapshot, collection, album = subject.snapshot, subject.collection, subject.album
    uploads = subject.brief.upload_ids[:1]
    cover = _cover(snapshot, collection.id, subject.favourites)[: COVER_PICTURES - len(uploads)]
    if is_untaught := not cover and not uploads:
        if album and not album.follows:
            ids = members(snapshot, album.id)[:_CANDIDATES].tolist()
            cover = _cover(snapshot, collection.id, ids)
        cover = cover or images.listed(snapshot.db, collection.id, COVER_PICTURES)[1]
    return Card(
        subject.path,
        subject.title,
        counted(subject.answer_count, "answer"),
        (album or collection).name,
        subject.record.updated_at,
        cover,
        uploads,
        is_untaught,
    )


def _cover(snapshot: Snapshot, collection_id: int, ids: Sequence[int]) -> Sequence[Image]:
    shown = dict.fromkeys(exposures.shown_ids(snapshot.db, collection_id, ids[:_CANDIDATES]))
    found = images.with_ids(snapshot.db, collection_id, [*shown])
    return [image for image in found if not image.missing][:COVER_PICTURES]
