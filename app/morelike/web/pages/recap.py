"""What a page says of the owner's last step, and whether Undo and Redo have anything to do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from morelike.library.tables import Image
from morelike.teaching import sentences
from morelike.teaching.history import Step
from morelike.teaching.subject import AnySubject

_PICTURES = 4


@dataclass(frozen=True)
class Recap:
    can_undo: bool
    can_redo: bool
    sentence: str | None = None
    images: Sequence[Image] = ()  # Some of those whose answers were undone or redone.


def recap(
    subjects: Sequence[AnySubject],
    remark: str | None = None,
    wanted: Callable[[Step], bool] | None = None,
) -> Recap:
    """It follows from the history, so it is still there after a reload. A `remark` comes first."""
    can_undo = last_to_undo(subjects, wanted) is not None
    can_redo = last_to_redo(subjects) is not None
    subject = _latest(subjects, lambda each: each.history.last_by(None))
    if remark or subject is None or (last := subject.history.last_by(None)) is None:
        return Recap(can_undo, can_redo, remark)
    if last.action not in ("undo", "redo"):
        return Recap(can_undo, can_redo, sentences.side_effects(subject, last))
    step = subject.history.substance_of(last)
    sentence = (sentences.undone if last.action == "undo" else sentences.redone)(subject, step)
    if len(subjects) > 1:
        sentence += f" for “{subject.title}”"
    ids = dict.fromkeys(id for a in step.answers[:_PICTURES] for id in (a.left_id, a.right_id))
    return Recap(can_undo, can_redo, sentence, subject.images([*ids][:_PICTURES]))


def last_to_undo(
    subjects: Sequence[AnySubject], wanted: Callable[[Step], bool] | None
) -> AnySubject | None:
    return _latest(subjects, lambda each: next(filter(wanted, each.history.undoable(None)), None))


def last_to_redo(subjects: Sequence[AnySubject]) -> AnySubject | None:
    return _latest(subjects, lambda each: each.history.to_redo(None))


def _latest(
    subjects: Sequence[AnySubject], step_of: Callable[[AnySubject], Step | None]
) -> AnySubject | None:
    """Steps are numbered across all subjects, so the highest id is the latest."""
    found = {step.id: subject for subject in subjects if (step := step_of(subject))}
    return found[max(found)] if found else None
