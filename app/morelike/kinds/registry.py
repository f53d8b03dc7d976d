"""The kinds of subject, and the way in: a snapshot that knows them all."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.sessions.session import Session
from morelike.library.library import Library
from morelike.selection.snapshot import Snapshot, snapshot_in
from morelike.teaching.subject import AnySubject

KINDS: dict[str, type[AnySubject]] = {each.kind: each for each in (Session, Attribute, Classifier)}
_Subject = TypeVar("_Subject", bound=AnySubject)


def reading(library: Library) -> AbstractContextManager[Snapshot]:
    return snapshot_in(library.database.read(), library, KINDS)


@contextmanager
def opened(library: Library, kind: type[_Subject], id: int) -> Iterator[_Subject]:
    """One subject, in a snapshot of its own."""
    with reading(library) as snapshot:
        yield kind.open(snapshot, id)


def afresh(subject: _Subject) -> AbstractContextManager[_Subject]:
    """The subject in a new snapshot, which sees the changes that have been made to it."""
    return opened(subject.snapshot.library, type(subject), subject.id)


def subjects_in(snapshot: Snapshot, collection_id: int) -> list[AnySubject]:
    return [each for kind in KINDS.values() for each in kind.recent(snapshot, collection_id)[1]]
