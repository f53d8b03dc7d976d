"""What a page says of the owner's last step, and whether Undo and Redo have anything to do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from morelike.library import images
from morelike.library.tables import Image
from morelike.selection.snapshot import Snapshot
from morelike.teaching import step_summaries
from morelike.teaching.albums import AlbumHistory
from morelike.teaching.history import Step
from morelike.teaching.subject import AnySubject

_PICTURES = 4


@dataclass(frozen=True)
class LastStep:
    can_undo: bool
    can_redo: bool
    sentence: str | None = None
    images: Sequence[Image] = ()  # Some of those that the sentence is about.


def recap(
    subjects: Sequence[AnySubject],
    remark: str | None = None,
    wanted: Callable[[Step], bool] | None = None,
) -> LastStep:
    """It follows from the history, so it is still there after a reload. A `remark` comes first."""
    can_undo = last_to_undo(subjects, wanted) is not None
    can_redo = last_to_redo(subjects) is not None
    subject = _latest(subjects, lambda each: each.history.last_by(None))
    if remark or subject is None or (last := subject.history.last_by(None)) is None:
        return LastStep(can_undo, can_redo, remark)
    if last.action not in ("undo", "redo"):
        return LastStep(can_undo, can_redo, step_summaries.side_effects(subject, last))
    summary = step_summaries.summary_of(subject, subject.history.substance_of(last))
    sentence = summary.after(last.action)
    if len(subjects) > 1:
        sentence += f" for “{subject.title}”"
    return LastStep(can_undo, can_redo, sentence, subject.images(summary.image_ids[:_PICTURES]))


def recap_of_album(snapshot: Snapshot, album_id: int) -> LastStep:
    """An album's page has no questions, so it names any last step."""
    album = AlbumHistory(snapshot, album_id)
    if (last := (history := album.history).last_by(None)) is None:
        return LastStep(can_undo=False, can_redo=False)
    summary = album.summary_of(history.substance_of(last))
    return LastStep(
        next(history.undoable(None), None) is not None,
        history.to_redo(None) is not None,
        summary.after(last.action),
        images.with_ids(snapshot.db, album.album.collection_id, summary.image_ids[:_PICTURES]),
    )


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
