"""All that has been done to one subject, as a list of steps that only ever grows.

The present settings and answers are what the steps give when they are replayed in order, leaving
out those that have been undone. An undo and a redo are steps too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import sqlalchemy as sa

from morelike.lazy import lazy
from morelike.storage.database import LARGEST_ID, Transaction, now
from morelike.teaching.answers import Answer, standing
from morelike.teaching.tables import AnswerRecord, StepRecord, SubjectRecord

# "vet" sets a judge aside, or brings them back. The step's `settings` say who, and which.
Action = Literal["create", "change", "vet", "answer", "decide", "import", "undo", "redo"]
_ANSWERING = ("answer", "decide", "import")
_REVERSING = ("undo", "redo")
_ANSWER_COLUMNS = [each.name for each in fields(Answer)]
_GIVEN_COLUMNS = [name for name in _ANSWER_COLUMNS if name != "id"]  # The database gives the id.


@dataclass(slots=True)
class Step:
    action: Action
    actor: str | None = None  # Who did it, whoever's votes it holds. None is the owner.
    settings: dict[str, Any] | None = None  # Those that it changed, with their new values.
    target_id: int | None = None  # The step that an undo or a redo reverses.
    id: int = 0
    answers: list[Answer] = field(default_factory=list)


class History:
    """It is read once, when it is first needed, and does not see what is added afterwards."""

    def __init__(self, db: Transaction, subject: SubjectRecord, until: int = LARGEST_ID) -> None:
        """`until` is the id of the last step that it reads."""
        self._db, self._subject, self._until = db, subject, until

    @property
    def last_id(self) -> int:
        return self._steps[-1].id

    @lazy
    def settings(self) -> dict[str, Any]:
        changes = (step.settings or {} for step in self._with_settings if step.action != "vet")
        return {name: value for change in changes for name, value in change.items()}

    @lazy
    def judges_set_aside(self) -> set[str]:
        vetted = (step.settings or {} for step in self._with_settings if step.action == "vet")
        latest = {each["judge"]: each["set_aside"] for each in vetted}
        return {judge for judge, set_aside in latest.items() if set_aside}

    @lazy
    def answers(self) -> list[Answer]:
        return standing(self._given)

    @lazy
    def repeats(self) -> list[Answer]:
        return standing(self._given, repeats=True)

    def undoable(self, actor: str | None) -> Iterator[Step]:
        """The actor's steps, and their votes in other people's steps, the latest first."""
        for step in reversed(self._in_effect(self._steps)):
            if step.action in ("change", "vet") and step.actor == actor:
                yield step
            elif step.action in _ANSWERING and (part := _part_of(step, actor)).answers:
                yield part

    def to_redo(self, actor: str | None) -> Step | None:
        """The actor's last undo, unless the actor has done something else since."""
        for undo in (step for step in reversed(self._steps) if step.actor == actor):
            if undo.action not in _REVERSING:
                break
            if undo.id in self._undos:
                return undo
        return None

    def last_by(self, actor: str | None) -> Step | None:
        return next((step for step in reversed(self._steps) if step.actor == actor), None)

    def substance_of(self, step: Step) -> Step:
        """For an undo or a redo, the answers or the change that it is about. Else the step."""
        target = step
        while target.action in _REVERSING:
            target = next(each for each in reversed(self._steps) if each.id == target.target_id)
        return _part_of(target, step.actor)

    def add(self, steps: Sequence[Step]) -> None:
        records = [
            StepRecord(action=s.action, actor=s.actor, settings=s.settings, target_id=s.target_id)
            for s in steps
        ]
        for record in records:
            record.subject_id, self._subject.updated_at = self._subject.id, now()
        self._db.add_all(records)
        self._db.flush()
        if answers := [
            {name: getattr(answer, name) for name in _GIVEN_COLUMNS} | {"step_id": record.id}
            for step, record in zip(steps, records, strict=True)
            for answer in step.answers
        ]:
            self._db.connection().execute(sa.insert(AnswerRecord), answers)

    @lazy
    def _steps(self) -> list[Step]:
        return self._read(sa.true())

    @lazy
    def _with_settings(self) -> list[Step]:
        return self._in_effect(self._read(StepRecord.settings.is_not(None)))

    @lazy
    def _given(self) -> list[Answer]:
        return [answer for step in self._in_effect(self._steps) for answer in step.answers]

    @lazy
    def _undos(self) -> dict[int, Step]:
        """Those that have not been redone, by id."""
        steps = self._read(StepRecord.action.in_(_REVERSING))
        redone = {step.target_id for step in steps if step.action == "redo"}
        return {step.id: step for step in steps if step.action == "undo" and step.id not in redone}

    def _in_effect(self, steps: list[Step]) -> list[Step]:
        """An undo reverses the whole of its actor's own step, and only their votes in another's."""
        undone = {(undo.target_id, undo.actor) for undo in self._undos.values()}
        if not undone:
            return steps
        return [
            _with(step, [a for a in step.answers if (step.id, _giver(step, a)) not in undone])
            for step in steps
            if (step.id, step.actor) not in undone
        ]

    def _read(self, wanted: sa.ColumnElement[bool]) -> list[Step]:
        step = StepRecord
        query = (
            sa.select(step.action, step.actor, step.settings, step.target_id, step.id)
            .add_columns(*(getattr(AnswerRecord, name) for name in _ANSWER_COLUMNS))
            .outerjoin(AnswerRecord, AnswerRecord.step_id == step.id)
            .where(step.subject_id == self._subject.id, step.id <= self._until, wanted)
            .order_by(step.id, AnswerRecord.id)
        )
        steps: list[Step] = []
        for action, actor, settings, target_id, id, *answer in self._db.connection().execute(query):
            if not steps or steps[-1].id != id:
                steps.append(Step(action, actor, settings, target_id, id))
            if answer[0] is not None:  # Else the step has no answers.
                steps[-1].answers.append(Answer(*answer))
        return steps


def _part_of(step: Step, actor: str | None) -> Step:
    if step.actor == actor:
        return step
    return _with(step, [answer for answer in step.answers if _giver(step, answer) == actor])


def _giver(step: Step, answer: Answer) -> str | None:
    """A vote is its annotator's to undo. A ruling on it is not."""
    return step.actor if answer.is_ruling else answer.annotator


def _with(step: Step, answers: list[Answer]) -> Step:
    return Step(step.action, step.actor, step.settings, step.target_id, step.id, answers)
