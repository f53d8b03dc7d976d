"""A subject is what answers teach. This is all that a kind of subject has to supply."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, get_args, get_origin

import sqlalchemy as sa
from pydantic import BaseModel, ValidationError, model_validator

from morelike.errors import NotFound, UserError, check_choice
from morelike.lazy import lazy
from morelike.library import images, lookup
from morelike.library.tables import Album, Collection, Image
from morelike.library.vectors.catalog import Catalog, Ids
from morelike.selection.pictures import Pictures
from morelike.selection.resolving import catalog_of, sources_of
from morelike.selection.snapshot import Lister, Snapshot
from morelike.selection.value import Selection, Source
from morelike.storage.database import LARGEST_ID, stretch_of
from morelike.teaching.agreement import Agreement, JudgeAgreement, on_shared_questions, overall
from morelike.teaching.answers import (
    JUDGE_SET_ASIDE,
    Answer,
    Brief,
    Draw,
    Question,
    Shape,
    standing_after,
)
from morelike.teaching.fit import Fit
from morelike.teaching.history import History, StepSummary
from morelike.teaching.listing import View, listed
from morelike.teaching.settings import Changes, Description, Stored
from morelike.teaching.tables import SubjectRecord

_COMMON: Changes = {"name": None, "learner": "auto", "selector": "auto", "seed": 0}
_COMMON |= {"source": None, "filters": {}}


class Narrowing(BaseModel):
    """Which pictures of a list are wanted. Exports, albums and commands all take its fields."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A form sends the fields that were left empty too."""

        def is_filled(value: object) -> bool:
            return not isinstance(value, str) or bool(value.strip())

        if not isinstance(given, dict):
            return given
        filled = {name: value for name, value in given.items() if is_filled(value)}
        return {n: [*filter(is_filled, v)] if isinstance(v, list) else v for n, v in filled.items()}


class Form(BaseModel):
    """What an answer says, as programs send it and read it. Its REST routes follow from this."""

    plural: ClassVar[str]  # Names the routes, and the list in their body.
    is_pair: ClassVar[bool] = False

    def answer(self, subject: Any, left_id: int, right_id: int) -> Answer:
        raise NotImplementedError

    @classmethod
    def fields_of(cls, subject: Any, answer: Answer) -> dict[str, object]:
        raise NotImplementedError


_Settings = TypeVar("_Settings", bound=Stored)
_Fit = TypeVar("_Fit", bound=Fit)


class Subject(Lister, Generic[_Settings, _Fit]):
    """One subject in one snapshot. It only reads; editing.py changes it."""

    kind: ClassVar[str]  # Its name in the API, in commands and in the database.
    noun: ClassVar[str]  # Its name on pages.
    plural: ClassVar[str]
    forms: ClassVar[Sequence[type[Form]]]
    narrowing: ClassVar[type[Narrowing]] = Narrowing
    Settings: type[_Settings]
    Reply: ClassVar[type[Description]]
    defaults: ClassVar[Changes]
    selectors: ClassVar[Mapping[str, object]]
    default_selectors: ClassVar[Mapping[str, str]]  # By learner.
    scopes: ClassVar[Sequence[str]]  # The names of its lists.
    shares_answers: ClassVar[bool] = True  # Whether an answer covers a file's identical copies.
    # Whether the owner's decision sets a differing vote aside. If not, the kind's fit weighs it.
    overrules_whole_votes: ClassVar[bool] = True
    # Changing one of the first, such as the filters, clears all of the second, such as a check.
    clearing_settings: ClassVar[frozenset[str]] = frozenset()
    cleared_settings: ClassVar[frozenset[str]] = frozenset()
    setting_words: ClassVar[Mapping[str, str]]  # What sentences call the kind's own settings.

    # What a kind must supply.

    @property
    def shapes(self) -> Sequence[Shape]:
        """The forms of its questions. A colleague's link asks one, by default the first."""
        raise NotImplementedError

    @classmethod
    def prepare(cls, snapshot: Snapshot, collection: Collection, changes: Changes) -> Changes:
        """The changes as they will be stored. Slow checks belong here, where no writer waits."""
        return changes

    def consequences(self, changes: Changes) -> tuple[Changes, list[Answer]]:
        """All that a change brings with it: further settings, and answers to be withdrawn.

        It runs in the write transaction.
        """
        return changes, []

    def fit_on(self, catalog: Catalog | None) -> _Fit:
        """What its answers say of those pictures."""
        raise NotImplementedError

    def _derived(self) -> dict[str, Any]:
        """The fields of its reply that are not plain settings."""
        raise NotImplementedError

    def batch(self, unasked: Sequence[int] = ()) -> list[Image]:
        """The single pictures to ask about next, the most useful first."""
        raise NotImplementedError

    def list_of(self, scope: str, narrowing: Any) -> tuple[_Fit, View]:
        """What that list holds. It refuses while there is no such list."""
        raise NotImplementedError

    def result_columns(self, pictures: Pictures) -> dict[str, Sequence[Any]]:
        """What an export says of each file, besides its path."""
        raise NotImplementedError

    # What a kind may change.

    @property
    def usual_scope(self) -> str:
        """The list that its page shows, which is the default everywhere."""
        return self.scopes[0]

    @property
    def parts(self) -> list[Source]:
        """The lists that pages offer as filters. It must need no fit.

        By default, each choice that its `Narrowing` offers or, without any, each scope but "all".
        """
        chosen = [
            {field.alias or name: choice}
            for name, field in self.narrowing.model_fields.items()
            for choice in _choices_in(field.annotation)
        ]
        return [self.part(options=each) for each in chosen] or [
            self.part(scope) for scope in self.scopes if scope != "all"
        ]

    @property
    def held_ids(self) -> Sequence[int]:
        """The pictures that it keeps when they leave the list that it was started from."""
        return ()

    @property
    def helpers(self) -> Sequence["AnySubject"]:
        """The other subjects that its fit needs. A saved model takes them along."""
        return ()

    @property
    def favourites(self) -> Sequence[int]:
        """The pictures for its cover. It must need no fit."""
        return ()

    def when_used_by(self, subject: "AnySubject") -> Changes:
        """How its own settings change when another subject is started from its list."""
        return {}

    def answer_about(self, source: Source, image_id: int, *, belongs: bool) -> Answer | None:
        """The answer that puts a picture in that list of its own, or out of it, if one does."""
        return None

    def held_back_from(self, source: Source, added: Ids) -> Sequence[int]:
        """Those of the new images that seem to belong in that list, but enter only by an answer."""
        return ()

    def summary_of(self, before: _Settings, after: _Settings) -> StepSummary | None:
        """A change of its settings in words, where there is more to say than `setting_words`."""
        return None

    def admits(self, answer: Answer) -> bool:
        """False for an answer that need not be stored. It raises for one that cannot be."""
        return True

    def reading_of(self, answers: list[Answer]) -> list[Answer]:
        """The stored answers as its present settings read them."""
        return answers

    def joined(self, earlier: Answer | None, answer: Answer) -> Answer:
        """What is stored when an annotator answers again. It runs in the write transaction."""
        return answer

    def annotated(self, answers: list[Answer]) -> list[Answer]:
        """The answers that are about to be stored, with any notes."""
        return answers

    @property
    def choices_for_many(self) -> list[str]:
        """The answers that many pictures can be given at once, as on a map. It must need no fit."""
        return [name for name, value in self._single_choices.items() if value is not None]

    def answers_for_many(self, image_ids: Sequence[int], choice: str) -> list[Answer]:
        value = self._single_choices[choice]
        return [Answer(id, id, value) for id in image_ids]

    def questions_for(self, draw: Draw) -> list[Question]:
        """The most useful questions for one judge. A kind with several shapes must override it.

        It may give questions that others have had. Any that this judge has had are passed over.
        """
        return [(image.id, image.id) for image in self.batch(sorted(id for id, _ in draw.taken))]

    def planned_questions(self, judges: int) -> int | None:
        """How many each of so many judges should get, if it has a plan."""
        return None

    def agreement_by_judge(self, shape: Shape) -> Mapping[str | None, JudgeAgreement]:
        """How well each annotator agrees with the rest, who are the judges not set aside."""
        return on_shared_questions(shape, self.answers, self.judges_set_aside)

    def agreement(self, shape: Shape) -> Agreement:
        """Among the judges who are not set aside."""
        aside = self.judges_set_aside
        return overall(shape, [a for a in shape.among(self.answers) if a.annotator not in aside])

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

    def __init__(self, snapshot: Snapshot, record: SubjectRecord, until: int = LARGEST_ID) -> None:
        self.snapshot, self.record, self.id = snapshot, record, record.number
        self.collection_id = record.collection_id
        self.history = History(snapshot, record, until, shares_answers=self.shares_answers)
        self.bounds: Selection | None = None  # A link's, which narrows its own selection.

    @classmethod
    def find(cls, snapshot: Snapshot, id: int | None) -> Self | None:
        if id is None or not 0 < id <= LARGEST_ID:
            return None
        if isinstance(opened := snapshot.opened.get((cls.kind, id)), cls):
            return opened
        record = snapshot.db.scalar(cls._records().where(SubjectRecord.number == id))
        return None if record is None else cls._of(snapshot, record)

    @classmethod
    def open(cls, snapshot: Snapshot, id: int) -> Self:
        if (subject := cls.find(snapshot, id)) is None:
            raise NotFound(f"There is no {cls.kind} {id}. It may have been removed.")
        return subject

    @classmethod
    def recent(
        cls,
        snapshot: Snapshot,
        collection_id: int | None,
        limit: int = LARGEST_ID,
        offset: int = 0,
        *,
        look_ups: bool = True,
    ) -> tuple[int, list[Self]]:
        """How many there are, and a stretch of them, the most recently changed first."""
        query = cls._records().order_by(SubjectRecord.updated_at.desc(), SubjectRecord.id.desc())
        if collection_id is not None:
            query = query.where(SubjectRecord.collection_id == collection_id)
        if not look_ups:
            query = query.where(~SubjectRecord.is_look_up)
        total, records = stretch_of(snapshot.db, query, limit, offset)
        return total, [cls._of(snapshot, record) for record in records]

    @classmethod
    def _records(cls) -> sa.Select[SubjectRecord]:
        return sa.select(SubjectRecord).where(SubjectRecord.kind == cls.kind)

    @classmethod
    def required(cls, snapshot: Snapshot, id: int, collection_id: int) -> Self:
        """A subject that new settings refer to. It must belong to the same collection."""
        if (found := cls.find(snapshot, id)) is None or found.collection_id != collection_id:
            cause = "does not exist" if found is None else "belongs to another collection"
            raise UserError(
                f"{cls.kind.capitalize()} {id} {cause}. Use one of collection {collection_id}."
            )
        return found

    @classmethod
    def _of(cls, snapshot: Snapshot, record: SubjectRecord) -> Self:
        """Each subject is opened once in a snapshot, so that it is read and fitted once."""
        subject = snapshot.opened.setdefault((cls.kind, record.number), cls(snapshot, record))
        assert isinstance(subject, cls)
        return subject

    @contextmanager
    def afresh(self) -> Iterator[Self]:
        """The subject in a new snapshot, which sees the changes that have been made to it."""
        with self.snapshot.afresh() as snapshot:
            yield self.open(snapshot, self.id)

    @property
    def path(self) -> str:
        return f"/{self.kind}s/{self.id}"

    @lazy
    def collection(self) -> Collection:
        return self.snapshot.collection(self.record.collection_id)

    @lazy
    def settings(self) -> _Settings:
        return self.settings_from(self.history.settings)

    def settings_from(self, stored: Changes) -> _Settings:
        given = _COMMON | self.defaults | stored
        return self.Settings.model_validate(given, context=self.history.stand_ins)

    @property
    def selection(self) -> Selection:
        """The pictures that it works on."""
        source, filters = self.settings.source, self.settings.filters
        return Selection(collection_id=self.collection_id, source=source, filters=filters)

    @lazy
    def catalog(self) -> Catalog | None:
        """With only those pictures listed. None while the collection has none at all."""
        # An undo can close a circle that a change would have been refused for.
        nothing = Selection(collection_id=self.collection_id, source=[])
        own = nothing if self.is_fed_by_itself(self.selection) else self.selection
        catalog = catalog_of(self.snapshot, own, self.held_ids)
        if catalog is None or self.bounds is None or self.bounds == self.selection:
            return catalog
        allowed = catalog_of(self.snapshot, self.bounds)
        assert allowed is not None
        return catalog if allowed is catalog else catalog.only(allowed.ids[allowed.listed])

    def is_fed_by_itself(self, selection: Selection) -> bool:
        """Whether those pictures follow one of its own lists, be it by way of other subjects."""
        sources, seen = sources_of(self.snapshot, selection), {(self.kind, self.id): self}
        for source in sources:
            if (source.kind, source.id) == (self.kind, self.id):
                return True
            if (source.kind, source.id) not in seen and (other := owner_of(self.snapshot, source)):
                seen[source.kind, source.id] = other
                sources += sources_of(self.snapshot, other.selection)
        return False

    @property
    def album(self) -> Album | None:
        """The one that it is confined to, even if that has been removed."""
        album_id = self.settings.filters.album_id
        return None if album_id is None else self.snapshot.db.get(Album, album_id)

    @property
    def source(self) -> "AnySubject | None":
        """The subject that it was started from, unless that has been removed.

        Do not keep it: two subjects that hold each other would keep their mapped files open.
        """
        source = self.settings.source
        return owner_of(self.snapshot, source) if source else None

    def part(self, scope: str | None = None, options: Changes | None = None) -> Source:
        """One of its lists. The scope is spelt out, since the usual one can change."""
        scope = scope or self.usual_scope
        return Source(kind=self.kind, id=self.id, scope=scope, options=options or {})

    def pictures_of(self, source: Source) -> Pictures:
        scope = check_choice("scope", source.scope or self.usual_scope, self.scopes)
        if self.catalog is None:
            raise lookup.nothing_to_search(self.collection)
        results = listed(*self.list_of(scope, self._narrowed_by(source.options)))
        return Pictures.of(results.ids, results.tiles, results.scores)

    def _narrowed_by(self, options: Changes) -> Narrowing:
        known = [field.alias or name for name, field in self.narrowing.model_fields.items()]
        for name in options:
            check_choice("option", name, ["scope", *known])
        try:
            return self.narrowing.model_validate(options)
        except ValidationError as error:
            fault = error.errors()[0]
            raise UserError(f"{fault['loc'][0]} cannot be used: {fault['msg']}.") from None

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
        return [a.noting(JUDGE_SET_ASIDE, True) if a.annotator in aside else a for a in answers]

    @property
    def _single_choices(self) -> dict[str, int | None]:
        return next((shape.offered for shape in self.shapes if not shape.is_pair), {})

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
        return self.fit_on(self.catalog)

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
        return type(self)(self.snapshot, self.record, until=step_id)

    def askable(self, questions: set[Question]) -> set[Question]:
        """Those whose pictures are still listed: neither missing nor filtered out."""
        if (catalog := self.catalog) is None:
            return set()
        mask = catalog.mask_of([*{id for each in questions for id in each}]) & catalog.present
        listed = set(catalog.ids[mask].tolist())
        return {question for question in questions if listed.issuperset(question)}

    def images(self, ids: Sequence[int]) -> list[Image]:
        return images.with_ids(self.snapshot.db, self.record.collection_id, ids)

    def file_names(self, ids: Sequence[int]) -> str:
        return images.in_words(self.snapshot.db, self.collection_id, ids)

    def describe(self) -> Any:
        """The subject as the API gives it: an instance of its `Reply`."""
        stored = self.record.values() | dict(self.settings) | {"id": self.id}
        stored["album_id"] = self.settings.filters.album_id
        return self.Reply.model_validate(stored | self._derived())


AnySubject = Subject[Any, Any]


def kinds_in(snapshot: Snapshot) -> dict[str, type[AnySubject]]:
    return {name: kind for name, kind in snapshot.kinds.items() if issubclass(kind, Subject)}


def owner_of(snapshot: Snapshot, source: Source) -> AnySubject | None:
    """None if it has been removed."""
    kind = kinds_in(snapshot).get(source.kind)
    return kind.find(snapshot, source.id) if kind else None


def _choices_in(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return [*get_args(annotation)]
    return [choice for part in get_args(annotation) for choice in _choices_in(part)]


def subjects_in(
    snapshot: Snapshot, collection_id: int, *, look_ups: bool = True
) -> list[AnySubject]:
    kinds = kinds_in(snapshot).values()
    return [
        each
        for kind in kinds
        for each in kind.recent(snapshot, collection_id, look_ups=look_ups)[1]
    ]
