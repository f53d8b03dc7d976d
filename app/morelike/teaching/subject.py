"""A subject is what answers teach: a session, an attribute or a classifier."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from morelike.errors import NotFound, UserError, check_choice
from morelike.lazy import lazy
from morelike.library import albums, images
from morelike.library.filters import Filters
from morelike.library.tables import Collection, Image
from morelike.library.vectors.catalog import Catalog
from morelike.selection.snapshot import Snapshot
from morelike.selection.tables import KeptList
from morelike.selection.value import Selection, Source
from morelike.storage.database import LARGEST_ID, Moment, stretch_of
from morelike.teaching.answers import Answer, Brief, Draw, Question, Shape, standing_after
from morelike.teaching.backing import Backing, on_shared_questions
from morelike.teaching.fit import Fit
from morelike.teaching.history import History
from morelike.teaching.listing import View
from morelike.teaching.tables import SubjectRecord

Changes = dict[str, Any]  # New values for some of the settings, by name.


class Options(BaseModel):
    """The settings that every kind has."""

    name: str | None
    learner: str
    selector: str
    batch_size: int
    seed: int


class Description(BaseModel):
    id: int
    collection_id: int
    created_at: Moment
    updated_at: Moment


_Settings = TypeVar("_Settings", bound=Options)
_Fit = TypeVar("_Fit", bound=Fit)


class Subject(Generic[_Settings, _Fit]):
    """One subject in one snapshot. It only reads; editing.py changes it."""

    kind: ClassVar[str]  # Its name in the API, in commands and in the database.
    noun: ClassVar[str]  # Its name on pages.
    Settings: type[_Settings]
    Reply: ClassVar[type[Description]]
    defaults: ClassVar[Changes]
    selectors: ClassVar[Mapping[str, object]]
    default_selectors: ClassVar[Mapping[str, str]]  # By learner.
    scopes: ClassVar[Sequence[str]]  # What it can export besides its answers, the default first.
    # When one of its premises changes, the settings that were concluded from them are retired.
    premises: ClassVar[frozenset[str]] = frozenset()
    conclusions: ClassVar[frozenset[str]] = frozenset()
    setting_words: ClassVar[Mapping[str, str]]  # What sentences call the kind's own settings.

    # What a kind must supply.

    @property
    def shapes(self) -> Sequence[Shape]:
        """The forms of its questions. A colleague's link asks one, by default the first."""
        raise NotImplementedError

    @classmethod
    def prepare(cls, snapshot: Snapshot, collection: Collection, changes: Changes) -> Changes:
        """The changes as they will be stored. Slow checks belong here, where no writer waits."""
        raise NotImplementedError

    def consequences(self, changes: Changes) -> tuple[Changes, list[Answer]]:
        """All that a change brings with it: further settings, and answers to be withdrawn.

        It runs in the write transaction, so it may also store a change to another subject.
        """
        raise NotImplementedError

    @property
    def selection(self) -> Selection:
        """The pictures that it works on."""
        raise NotImplementedError

    def _fit(self) -> _Fit:
        raise NotImplementedError

    def _derived(self) -> dict[str, Any]:
        """The fields of its reply that are not plain settings."""
        raise NotImplementedError

    def fresh_questions(self, taken: set[Question]) -> list[Question]:
        """The most useful unanswered questions of its first shape, apart from those taken."""
        raise NotImplementedError

    def list_of(self, scope: str) -> tuple[_Fit, View]:
        """What an export of that scope lists. It refuses while there is no such list."""
        raise NotImplementedError

    def result_columns(self, ids: Sequence[int]) -> dict[str, Sequence[Any]]:
        """What an export says of each result, besides its path and its score. The best is first."""
        raise NotImplementedError

    def admits(self, answer: Answer) -> bool:
        """False for an answer that need not be stored. It raises for one that cannot be."""
        return True

    def reading_of(self, answers: list[Answer]) -> list[Answer]:
        """The stored answers as its present settings read them."""
        return answers

    def annotate(self, answers: Sequence[Answer]) -> None:
        """Add notes to answers that are about to be stored."""

    def questions_for(self, draw: Draw) -> list[Question]:
        """The most useful questions for one judge. A kind with several shapes must override it.

        It may give questions that others have had. Any that this judge has had are passed over.
        """
        return self.fresh_questions(draw.taken)

    def backing(self, shape: Shape) -> Mapping[str | None, Backing]:
        """How well each annotator agrees with the rest, who are the judges not set aside."""
        return on_shared_questions(shape, self.answers, self.judges_set_aside)

    @property
    def brief(self) -> Brief:
        return Brief(self.title)

    @property
    def title(self) -> str:
        return self.settings.name or ""

    @property
    def answer_count(self) -> int:
        return len(self.answers)

    # What all kinds share.

    def __init__(self, snapshot: Snapshot, record: SubjectRecord) -> None:
        self.snapshot, self.record, self.id = snapshot, record, record.number
        self.history = History(snapshot, record)
        self.bounds: Selection | None = None  # A link's, which narrows its own selection.

    @classmethod
    def find(cls, snapshot: Snapshot, id: int | None) -> Self | None:
        if id is None or not 0 < id <= LARGEST_ID:
            return None
        if (cls.kind, id) in snapshot.subjects:
            return snapshot.subjects[cls.kind, id]
        record = snapshot.db.scalar(cls._records().where(SubjectRecord.number == id))
        return None if record is None else subject_of(snapshot, record)

    @classmethod
    def open(cls, snapshot: Snapshot, id: int) -> Self:
        if (subject := cls.find(snapshot, id)) is None:
            raise NotFound(f"There is no {cls.kind} {id}. It may have been removed.")
        return subject

    @classmethod
    def recent(
        cls, snapshot: Snapshot, collection_id: int | None, limit: int = LARGEST_ID, offset: int = 0
    ) -> tuple[int, list[Self]]:
        """How many there are, and a stretch of them, the most recently changed first."""
        query = cls._records().order_by(SubjectRecord.updated_at.desc(), SubjectRecord.id.desc())
        if collection_id is not None:
            query = query.where(SubjectRecord.collection_id == collection_id)
        total, records = stretch_of(snapshot.db, query, limit, offset)
        return total, [subject_of(snapshot, record) for record in records]

    @classmethod
    def _records(cls) -> sa.Select[SubjectRecord]:
        return sa.select(SubjectRecord).where(SubjectRecord.kind == cls.kind)

    def other(self, kind: str, id: int | None) -> "AnySubject | None":
        """A subject that the settings refer to, or None if it has been removed since.

        Do not keep it: two subjects that hold each other would keep their mapped files open.
        """
        return self.snapshot.kinds[kind].find(self.snapshot, id)

    def required(self, kind: str, id: int) -> "AnySubject":
        """A subject that new settings refer to. It must belong to the same collection."""
        other, own = self.other(kind, id), self.collection.id
        if other is None or other.collection.id != own:
            cause = "does not exist" if other is None else "belongs to another collection"
            raise UserError(f"{kind.capitalize()} {id} {cause}. Use one of collection {own}.")
        return other

    def require_album(self, id: int | None) -> None:
        """An album that new settings refer to must belong to the same collection."""
        if id is not None:
            albums.of_collection(self.snapshot.db, self.collection.id, id)

    @property
    def path(self) -> str:
        return f"/{self.kind}s/{self.id}"

    @lazy
    def collection(self) -> Collection:
        return self.snapshot.collection(self.record.collection_id)

    @lazy
    def settings(self) -> _Settings:
        options = {"name": None, "learner": "auto", "selector": "auto", "seed": 0}
        return self.Settings.model_validate(options | self.defaults | self.history.settings)

    @lazy
    def answers(self) -> list[Answer]:
        """Those that stand, the oldest first."""
        return self._marked(self.reading_of(self.history.answers))

    @lazy
    def repeats(self) -> list[Answer]:
        """The answers to second showings, the oldest first. They are not among `answers`."""
        return self._marked(self.reading_of(self.history.repeats))

    @property
    def judges_set_aside(self) -> set[str]:
        return self.history.judges_set_aside

    def _marked(self, answers: list[Answer]) -> list[Answer]:
        """The mark is never stored, so it covers a judge's later votes, and lifts from them all."""
        if not (aside := self.judges_set_aside):
            return answers
        return [a.noting(judge_set_aside=True) if a.annotator in aside else a for a in answers]

    def shape_named(self, name: str | None) -> Shape:
        """With no name, the first."""
        shapes = {shape.name: shape for shape in self.shapes}
        return shapes[check_choice("form of question", name or self.shapes[0].name, shapes)]

    @lazy
    def heeded(self) -> list[Answer]:
        """The answers that it learns from: all that stand, unless they have been set aside."""
        return [a for a in self.answers if not a.is_set_aside] if self.set_aside else self.answers

    @lazy
    def set_aside(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.notes and answer.is_set_aside]

    @lazy
    def fit(self) -> _Fit:
        return self._fit()

    def catalog_within(self, filters: Filters) -> Catalog | None:
        catalog = self.snapshot.catalog(self.collection, filters)
        if catalog is None or self.bounds is None:
            return catalog
        allowed = self.snapshot.catalog(self.collection, self.bounds.filters)
        assert allowed is not None
        catalog = catalog.only(allowed.ids[allowed.listed])
        return catalog.only(ids) if isinstance(ids := self.bounds.source, list) else catalog

    def source_ids(self) -> list[int] | None:
        """The pictures of its source, or those that the source had when it was removed."""
        if not isinstance(source := self.selection.source, Source):
            return source
        if other := self.other(source.kind, source.id):
            return other.fit.best_results()
        kept = sa.select(KeptList.image_ids).where(KeptList.source == source.model_dump_json())
        return np.frombuffer(self.snapshot.db.scalar(kept) or b"", "<i8").tolist()

    def within(self, bounds: Selection) -> Self:
        """The subject as a link sees it."""
        subject = type(self)(self.snapshot, self.record)
        subject.history, subject.bounds = self.history, bounds
        return subject

    def supposing(self, answers: Sequence[Answer]) -> Self:
        """The subject as it would be after these answers. Nothing is stored."""
        subject = type(self)(self.snapshot, self.record)
        subject.history, subject.settings, subject.bounds = self.history, self.settings, self.bounds
        new = self._marked([*answers])
        subject.answers = standing_after(self.answers, new)
        subject.repeats = standing_after(self.repeats, new, repeats=True)
        return subject

    def as_of(self, step_id: int) -> Self:
        """The subject as it was after that step, which is how a page from then still shows it."""
        subject = type(self)(self.snapshot, self.record)
        subject.history = History(self.snapshot, self.record, until=step_id)
        return subject

    def askable(self, questions: set[Question]) -> set[Question]:
        """Those whose pictures are still listed: neither missing nor filtered out."""
        if (catalog := self.fit.whole) is None:
            return set()
        mask = catalog.mask_of([*{id for each in questions for id in each}]) & catalog.present
        listed = set(catalog.ids[mask].tolist())
        return {question for question in questions if listed.issuperset(question)}

    def images(self, ids: Sequence[int]) -> list[Image]:
        return images.with_ids(self.snapshot.db, self.record.collection_id, ids)

    def describe(self) -> Any:
        """The subject as the API gives it: an instance of its `Reply`."""
        stored = self.record.values() | dict(self.settings) | {"id": self.id}
        return self.Reply.model_validate(stored | self._derived())


AnySubject = Subject[Any, Any]


def subject_of(snapshot: Snapshot, record: SubjectRecord) -> Any:
    """Each subject is opened once in a snapshot, so that it is read and fitted once."""
    subject = snapshot.kinds[record.kind](snapshot, record)
    return snapshot.subjects.setdefault((record.kind, record.number), subject)
