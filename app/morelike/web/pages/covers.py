"""The cards of albums and subjects. A cover comes from what is stored, with no fitting."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.keeping import album_id_of
from morelike.kinds.sessions.session import Session
from morelike.library import albums, images
from morelike.library.tables import Album, Image
from morelike.names import counted
from morelike.selection.snapshot import Snapshot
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


def album_card(snapshot: Snapshot, album: Album) -> Card:
    ids, collection = (
        albums.listed_ids(snapshot.db, album),
        snapshot.collection(album.collection_id),
    )
    cover, size = _cover(snapshot, collection.id, ids), counted(len(ids), "picture")
    return Card(f"/albums/{album.id}", album.name, size, collection.name, album.updated_at, cover)


def subject_card(subject: AnySubject) -> Card:
    snapshot, collection = subject.snapshot, subject.collection
    album = snapshot.album(album_id_of(subject))
    uploads = subject.query.upload_ids[:1] if isinstance(subject, Session) else []
    cover = _cover(snapshot, collection.id, _favourites(subject))[: COVER_PICTURES - len(uploads)]
    if is_untaught := not cover and not uploads:
        cover = album_card(snapshot, album).cover if album else []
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


def _favourites(subject: AnySubject) -> list[int]:
    """A search's query and latest yeses, one picture of each class, or a scale's winners."""
    if isinstance(subject, Classifier):
        first = {class_id: id for id, class_id in reversed(subject.verdicts.items())}
        return [first[each.id] for each in subject.settings.classes if each.id in first]
    if isinstance(subject, Session):
        yeses = [id for id, vote in subject.votes.items() if (vote or 0) > 0]
        return [*subject.query.image_ids, *reversed(yeses)]
    points = Counter[int]()
    for answer in subject.heeded:
        points[answer.left_id] += answer.value or 0
        points[answer.right_id] -= (answer.value or 0) if answer.is_pair else 0
    return [id for id, _ in (+points).most_common()]


def _cover(snapshot: Snapshot, collection_id: int, ids: Sequence[int]) -> Sequence[Image]:
    found = images.with_ids(snapshot.db, collection_id, some := ids[:_CANDIDATES])
    shown = [image for image in found if not image.missing and image.companion_of not in some]
    return shown[:COVER_PICTURES]
