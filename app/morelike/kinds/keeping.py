"""Where albums meet subjects: keeping a subject's list, and removing an album that is in use."""

from collections.abc import Sequence

from morelike.errors import UserError, check_choice
from morelike.judges import links
from morelike.judges.tables import Link
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.registry import KINDS, subjects_in
from morelike.kinds.sessions.session import Session
from morelike.library.tables import Album
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import fetch
from morelike.teaching import editing
from morelike.teaching.listing import Results, listed
from morelike.teaching.subject import AnySubject


def list_to_keep(
    snapshot: Snapshot,
    collection_id: int,
    kind: str,
    id: int,
    scope: str | None,
    class_names: Sequence[str] = (),
    min_confidence: float = 0,
) -> Results:
    """The images that an export holds, in its order. The last two options are a classifier's."""
    subject = KINDS[kind].find(snapshot, id)
    if subject is None or subject.collection.id != collection_id:
        raise UserError(f"Collection {collection_id} has no {kind} {id}. Use one of its own.")
    scope = check_choice("scope", scope or subject.scopes[0], subject.scopes)
    if isinstance(subject, Classifier):
        return subject.narrowed(scope, class_names, min_confidence)
    return listed(*subject.list_of(scope))


def album_id_of(subject: AnySubject) -> int | None:
    """Of the album that it is confined to."""
    settings = subject.settings
    return settings.filters.album_id if isinstance(subject, Session) else settings.album_id


def confined_to(snapshot: Snapshot, album: Album) -> list[AnySubject]:
    subjects = subjects_in(snapshot, album.collection_id)
    return [subject for subject in subjects if album_id_of(subject) == album.id]


def links_into(snapshot: Snapshot, album: Album) -> list[Link]:
    """The live links whose questions the album confines, directly or through a scale's search."""
    return [
        link
        for subject in subjects_in(snapshot, album.collection_id)
        if album_id_of(subject) == album.id
        or (
            isinstance(subject, Attribute)
            and subject.source
            and album_id_of(subject.source) == album.id
        )
        for link in links.listed(subject)
        if not link.revoked
    ]


def remove_album(snapshot: Snapshot, album_id: int) -> None:
    """What was confined to it goes over to the whole collection, by a step of its history."""
    with snapshot.writing() as current:
        album = fetch(current.db, Album, album_id)
        for link in links_into(current, album):
            link.revoked = True  # It would begin to show its colleague the whole collection.
        for subject in confined_to(current, album):
            if isinstance(subject, Session):
                editing.store_changes(
                    subject, {"filters": subject.settings.filters.without_album()}
                )
            else:
                editing.store_changes(subject, {"album_id": None})
        current.db.delete(album)
