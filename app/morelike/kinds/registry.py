"""The kinds of subject, and the way in: a snapshot that knows them all."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from morelike.exchange.export.contents import ExportOptions
from morelike.exchange.models.saved_models import Models
from morelike.exchange.models.saved_subjects import SavedSubject
from morelike.exchange.tables.answer_import import ImportOptions
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.attributes.saved import SavedAttribute
from morelike.kinds.classifiers.check import AccuracyCheck
from morelike.kinds.classifiers.class_import import ClassTable
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.saved import SavedClassifier
from morelike.kinds.classifiers.training_sets import TrainingSet
from morelike.kinds.culls.cull import Cull
from morelike.kinds.culls.exporting import CullExport
from morelike.kinds.culls.saved import SavedCull
from morelike.kinds.culls.table import VerdictTable
from morelike.kinds.sessions.check import MatchCheck
from morelike.kinds.sessions.saved import SavedSession
from morelike.kinds.sessions.session import Session
from morelike.kinds.taggers.exporting import TagExport
from morelike.kinds.taggers.saved import SavedTagger
from morelike.kinds.taggers.table import TagTable
from morelike.kinds.taggers.tagger import Tagger
from morelike.library.library import Library
from morelike.selection.snapshot import Snapshot, snapshot_in
from morelike.teaching.checks import Check
from morelike.teaching.subject import AnySubject

_Subject = TypeVar("_Subject", bound=AnySubject)


@dataclass(frozen=True)
class Kind:
    """Routes, pages and commands are made from this. docs/development.md says how to add one."""

    subject: type[AnySubject]
    saved: type[SavedSubject]
    check: type[Check[Any]] | None = None
    export: type[ExportOptions] = ExportOptions
    table: type[ImportOptions] = ImportOptions

    @property
    def name(self) -> str:
        return self.subject.kind


KINDS = {
    kind.name: kind
    for kind in (
        Kind(Session, SavedSession, MatchCheck),
        Kind(Attribute, SavedAttribute),
        Kind(Classifier, SavedClassifier, AccuracyCheck, TrainingSet, ClassTable),
        Kind(Tagger, SavedTagger, None, TagExport, TagTable),
        Kind(Cull, SavedCull, None, CullExport, VerdictTable),
    )
}
MODELS = Models([kind.saved for kind in KINDS.values()])


def reading(library: Library) -> AbstractContextManager[Snapshot]:
    subjects = {name: kind.subject for name, kind in KINDS.items()}
    return snapshot_in(library.database.read(), library, subjects)


@contextmanager
def opened(library: Library, kind: type[_Subject], id: int) -> Iterator[_Subject]:
    """One subject, in a snapshot of its own."""
    with reading(library) as snapshot:
        yield kind.open(snapshot, id)
