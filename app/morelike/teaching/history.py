"""All that has been done to one subject or album, as a list of steps that only ever grows.

The present settings and answers are what the steps give when they are replayed in order, leaving
out those that have been undone. An undo and a redo are steps too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from morelike.lazy import lazy
from morelike.library.stacks import identical
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import LARGEST_ID, now
from morelike.teaching.answers import Answer, standing
from morelike.teaching.log import Log
from morelike.teaching.tables import AnswerRecord, StepRecord, SubjectRecord

# "vet" sets a judge aside, or brings them back. The step's `settings` say who, and which.
Action = Literal["create", "change", "vet", "answer", "decide", "import", "undo", "redo"]
_ANSWERING = ("answer", "decide", "import")
_REVERSING = {"undo": "Undid", "redo": "Redid"}
_ANSWER_COLUMNS = [each.name for each in fields(Answer) if each.init]
_GIVEN_COLUMNS = [name for name in _ANSWER_COLUMNS if name != "id"]  # The database gives the id.
_STEP_COLUMNS = ("action", "actor", "settings", "target_id", "id", "created_at")
# A value that is too wide for its column, such as the bits of many tags, is stored as a note.
_BITS_IN_COLUMN, _WIDE = 31, "value"
_BYTES_EACH = 500  # Roughly what a step or an answer takes in memory.


@dataclass(slots=True)
class Step:
    action: Action
    actor: str | None = None  # Who did it, whoever's votes it holds. None is the owner.
    settings: dict[str, Any] | None = None  # Those that it changed, with their new values.
    target_id: int | None = None  # The step that an undo or a redo reverses.
    id: int = 0
    created_at: datetime | None = None  # Once it is stored.
    answers: list[Answer] = field(default_factory=list)


@dataclass(frozen=True)
class StepSummary:
    """A step in words, such as "pinning a.jpg", and the pictures that it is about."""

    words: str
    image_ids: Sequence[int] = ()

    def after(self, action: str) -> str:
        """What to say once that step, or its undo or redo, has been taken."""
        return f"{_REVERSING.get(action, 'Last change')}: {self.words}"


class _Steps(Log[Step]):
    """Some steps, and what they give when they are replayed."""

    @property
    def nbytes(self) -> int:
        return _BYTES_EACH * (len(self.entries) + sum([len(s.answers) for s in self.entries]))

    @lazy
    def undos(self) -> dict[int, Step]:
        """Those that have not been redone, by id."""
        steps = [step for step in self.entries if step.action in _REVERSING]
        redone = {step.target_id for step in steps if step.action == "redo"}
        return {step.id: step for step in steps if step.action == "undo" and step.id not in redone}

    @lazy
    def in_effect(self) -> list[Step]:
        """An undo reverses the whole of its actor's own step, and only their votes in another's."""
        undone = {(undo.target_id, undo.actor) for undo in self.undos.values()}
        targets = {id for id, _ in undone}

        def remains_of(step: Step) -> Step:
            kept = [a for a in step.answers if (step.id, _giver(step, a)) not in undone]
            return replace(step, answers=kept)

        return [
            remains_of(step) if step.id in targets else step
            for step in self.entries
            if step.id not in targets or (step.id, step.actor) not in undone
        ]

    @lazy
    def answers(self) -> list[Answer]:
        return standing(self.given)

    @lazy
    def repeats(self) -> list[Answer]:
        return standing(self.given, repeats=True)

    @lazy
    def given(self) -> list[Answer]:
        return [answer for step in self.in_effect for answer in step.answers]

    @lazy
    def image_ids(self) -> set[int]:
        return {id for answer in self.given for id in answer.question}


def _leaves_a_look_up(step: Step) -> bool:
    return step.action == "create" and not step.answers and (step.settings or {})["name"] is None


class History:
    """It is read once, when it is first needed, and does not see what is added afterwards."""

    def __init__(
        self,
        snapshot: Snapshot,
        subject: SubjectRecord,
        until: int = LARGEST_ID,
        *,
        shares_answers: bool = True,
    ) -> None:
        """`until` is the id of the last step that it reads."""
        self._snapshot, self._db, self._subject = snapshot, snapshot.db, subject
        self._shares_answers = shares_answers
        self._is_own = (StepRecord.subject_id == subject.id) & (StepRecord.id <= until)

    @property
    def last_id(self) -> int:
        return self._steps.entries[-1].id

    @lazy
    def settings(self) -> dict[str, Any]:
        return self.settings_before(LARGEST_ID)

    def settings_before(self, step_id: int) -> dict[str, Any]:
        steps = (s for s in self._with_settings if s.action != "vet" and s.id < step_id)
        return {name: value for step in steps for name, value in (step.settings or {}).items()}

    def values_of(self, name: str) -> list[Any]:
        """All that the setting has been, the oldest first."""
        return [s.settings[name] for s in self._with_settings if s.settings and name in s.settings]

    @property
    def stand_ins(self) -> dict[int, int]:
        """The identical files that have taken over the answers of those that have gone."""
        collection_id = self._subject.collection_id
        return identical.stand_ins(self._db, collection_id) if self._shares_answers else {}

    @lazy
    def judges_set_aside(self) -> set[str]:
        vetted = (step.settings or {} for step in self._with_settings if step.action == "vet")
        latest = {each["judge"]: each["set_aside"] for each in vetted}
        return {judge for judge, set_aside in latest.items() if set_aside}

    @property
    def answers(self) -> list[Answer]:
        return standing(self._moved) if self._has_moved else self._steps.answers

    @property
    def repeats(self) -> list[Answer]:
        return standing(self._moved, repeats=True) if self._has_moved else self._steps.repeats

    @property
    def _has_moved(self) -> bool:
        """Whether a copy stands in for an answered image. If not, the cached replay holds."""
        return bool(self.stand_ins) and not self._steps.image_ids.isdisjoint(self.stand_ins)

    @lazy
    def _moved(self) -> list[Answer]:
        """A skip of one file does not replace a real answer on another, just as before the move."""
        stand_ins, stood = self.stand_ins, self._steps.answers
        real = {a.with_stand_ins(stand_ins).key for a in stood if a.value is not None}
        skips = {
            a.key for a in stood if a.value is None and a.with_stand_ins(stand_ins).key in real
        }
        return [a.with_stand_ins(stand_ins) for a in self._steps.given if a.key not in skips]

    def on_files_that_have_gone(self, answers: Sequence[Answer]) -> list[Answer]:
        """Those that the new `answers` replace, but that would stand if the files returned."""
        if not self._has_moved:
            return []
        stand_ins, keys = self.stand_ins, {answer.key for answer in answers if not answer.is_repeat}
        moved = ((answer, answer.with_stand_ins(stand_ins)) for answer in self._steps.answers)
        return [was for was, is_now in moved if is_now is not was and is_now.key in keys]

    def undoable(self, actor: str | None) -> Iterator[Step]:
        """The actor's steps, and their votes in other people's steps, the latest first."""
        for step in reversed(self._steps.in_effect):
            if step.action in ("change", "vet") and step.actor == actor:
                yield step
            elif step.action in _ANSWERING and (part := _part_of(step, actor)).answers:
                yield part

    def to_redo(self, actor: str | None) -> Step | None:
        """The actor's last undo, unless the actor has done something else since."""
        for undo in self._steps_by(actor):
            if undo.action not in _REVERSING:
                break
            if undo.id in self._steps.undos:
                return undo
        return None

    def last_by(self, actor: str | None) -> Step | None:
        return next(self._steps_by(actor), None)

    def substance_of(self, step: Step) -> Step:
        """For an undo or a redo, the answers or the change that it is about. Else the step."""
        target = step
        while target.action in _REVERSING:
            target = next(s for s in reversed(self._steps.entries) if s.id == target.target_id)
        return _part_of(target, step.actor)

    def add(self, steps: Sequence[Step]) -> None:
        records = [
            StepRecord(action=s.action, actor=s.actor, settings=s.settings, target_id=s.target_id)
            for s in steps
        ]
        for record in records:
            record.subject_id, self._subject.updated_at = self._subject.id, now()
        for step in steps:
            if step.answers or "name" in (step.settings or {}):
                self._subject.is_look_up = _leaves_a_look_up(step)
        self._db.add_all(records)
        self._db.flush()
        if answers := [
            _as_record(answer) | {"step_id": record.id}
            for step, record in zip(steps, records, strict=True)
            for answer in step.answers
        ]:
            self._db.connection().execute(sa.insert(AnswerRecord), answers)

    def _steps_by(self, actor: str | None) -> Iterator[Step]:
        """The latest first."""
        return (step for step in reversed(self._steps.entries) if step.actor == actor)

    @lazy
    def _steps(self) -> _Steps:
        def is_stored(step: Step) -> bool:
            time = sa.select(StepRecord.created_at).where(self._is_own, StepRecord.id == step.id)
            return self._db.scalar(time) == step.created_at

        last_id = self._db.scalar(sa.select(sa.func.max(StepRecord.id)).where(self._is_own)) or 0
        return _Steps.read(
            self._snapshot,
            self._subject,
            last_id,
            is_stored,
            read_after=lambda id: self._read(StepRecord.id > id),
        )

    @lazy
    def _with_settings(self) -> list[Step]:
        """They are read apart, since a list of subjects needs their names but not their answers."""
        wanted = StepRecord.settings.is_not(None) | StepRecord.action.in_([*_REVERSING])
        return _Steps(self._read(wanted, with_answers=False)).in_effect

    def _read(self, wanted: sa.ColumnElement[bool], *, with_answers: bool = True) -> list[Step]:
        step, execute = StepRecord, self._db.connection().execute
        columns = (getattr(step, name) for name in _STEP_COLUMNS)
        query = sa.select(*columns).where(self._is_own, wanted).order_by(step.id)
        steps = {record.id: Step(*record) for record in execute(query)}
        if steps and with_answers:
            answers = (
                sa.select(step.id, *(getattr(AnswerRecord, name) for name in _ANSWER_COLUMNS))
                .join_from(step, AnswerRecord)
                .where(self._is_own, wanted)
                .order_by(step.id, AnswerRecord.id)
            )
            for step_id, *answer in execute(answers):
                steps[step_id].answers.append(_from_record(answer))
        return list(steps.values())


def _as_record(answer: Answer) -> dict[str, Any]:
    record = {name: getattr(answer, name) for name in _GIVEN_COLUMNS}
    if answer.value is None or answer.value.bit_length() <= _BITS_IN_COLUMN:
        return record
    return record | {"value": None, "notes": {**(answer.notes or {}), _WIDE: hex(answer.value)}}


def _from_record(record: Sequence[Any]) -> Answer:
    answer = Answer(*record)
    if answer.notes and _WIDE in answer.notes:
        notes = dict(answer.notes)
        answer.value, answer.notes = int(str(notes.pop(_WIDE)), 16), notes or None
    return answer


def _part_of(step: Step, actor: str | None) -> Step:
    if step.actor == actor:
        return step
    return replace(step, answers=[a for a in step.answers if _giver(step, a) == actor])


def _giver(step: Step, answer: Answer) -> str | None:
    """A vote is its annotator's to undo. A ruling on it is not."""
    return step.actor if answer.is_ruling else answer.annotator
