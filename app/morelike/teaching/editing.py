"""Every change to a subject. Each is all or nothing, and is on the disk when it returns.

A change is prepared in the caller's snapshot, since that can be slow. It is then checked against
the present state, and added to the history, in one write transaction.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, TypeVar

from morelike.collections import images, lookup
from morelike.errors import UserError, check_choice
from morelike.names import checked_annotator, checked_name
from morelike.teaching.answers import Answer
from morelike.teaching.history import Action, Step
from morelike.teaching.snapshot import Snapshot
from morelike.teaching.subject import AnySubject, Changes
from morelike.teaching.tables import SubjectRecord, next_number

_Subject = TypeVar("_Subject", bound=AnySubject)


@contextmanager
def writable(subject: _Subject) -> Iterator[_Subject]:
    """The subject as it is now, in a write transaction."""
    with subject.snapshot.writing() as snapshot:
        yield subject.open(snapshot, subject.id)


def create(
    snapshot: Snapshot, kind: type[_Subject], collection_id: int, changes: Changes
) -> _Subject:
    """Its transaction is over by then, so open it afresh to read more than its id and path."""
    changes = kind.prepare(snapshot, lookup.named_in_body(snapshot.db, collection_id), changes)
    with snapshot.writing() as current:
        return store_subject(current, kind, collection_id, changes)


def change(subject: AnySubject, changes: Changes) -> None:
    changes = subject.prepare(subject.snapshot, subject.collection, changes)
    with writable(subject) as current:
        store_changes(current, changes)


def give(
    subject: AnySubject,
    answers: Sequence[Answer],
    actor: str | None = None,
    action: Literal["answer", "import"] = "answer",
) -> None:
    answers = prepare_answers(subject, answers)
    with writable(subject) as current:
        store_answers(current, answers, checked_annotator(actor), action)


def take_back(subject: AnySubject, left_id: int, right_id: int, annotator: str | None) -> None:
    """Doing so twice is no error, for it may be a double click."""
    for image_id in (left_id, right_id):
        images.named_in_url(subject.snapshot.db, subject.collection.id, image_id)
    give(subject, [Answer(left_id, right_id, None, annotator, withdrawn=True)], annotator)


def undo(subject: AnySubject, actor: str | None = None, *, any_kind: bool = False) -> Step | None:
    """Gives what was reversed. Without `any_kind`, changes of settings are passed over."""
    actor = checked_annotator(actor)
    with writable(subject) as current:
        if step := current.history.to_undo(actor, any_kind=any_kind):
            current.history.add([Step("undo", actor, target_id=step.id)])
        return step


def redo(subject: AnySubject, actor: str | None = None) -> Step | None:
    """Gives what is in effect again."""
    actor = checked_annotator(actor)
    with writable(subject) as current:
        if (found := current.history.to_redo(actor)) is None:
            return None
        current.history.add([Step("redo", actor, target_id=found[0].id)])
        return found[1]


def remove(subject: AnySubject) -> None:
    """Its history and its links go with it. Subjects that used it carry on without it."""
    with writable(subject) as current:
        current.snapshot.db.delete(current.record)


def prepare_answers(subject: AnySubject, answers: Sequence[Answer]) -> list[Answer]:
    """Of several answers to one question by one annotator, the last counts."""
    subject.snapshot.library.settings.check_answer_count(len(answers))
    for answer in answers:
        answer.annotator = checked_annotator(answer.annotator)
    subject.images(sorted({id for answer in answers for id in answer.question}))  # Or it refuses.
    answers = list({answer.key: answer for answer in answers}.values())
    subject.annotate(answers)
    return answers


# The functions below need a write transaction, and prepared input.


def store_subject(
    snapshot: Snapshot, kind: type[_Subject], collection_id: int, changes: Changes
) -> _Subject:
    lookup.named_in_body(snapshot.db, collection_id)
    number = next_number(snapshot.db, kind.kind)
    record = SubjectRecord(kind=kind.kind, number=number, collection_id=collection_id)
    snapshot.db.add(record)
    snapshot.db.flush()
    batch_size = min(kind.defaults["batch_size"], snapshot.library.settings.max_batch_size)
    store_changes(kind(snapshot, record), {"batch_size": batch_size} | changes, "create")
    return kind(snapshot, record)


def store_changes(subject: AnySubject, changes: Changes, action: Action = "change") -> None:
    changes, withdrawn = subject.consequences(_with_checked_options(subject, changes))
    before = subject.settings.model_dump(mode="json")
    after = subject.Settings.model_validate(before | changes).model_dump(mode="json")
    # The first step holds every setting, so that a later release can have other defaults.
    if action != "create":
        after = {name: value for name, value in after.items() if value != before[name]}
    if after:
        subject.history.add([Step(action, settings=after, answers=withdrawn)])


def store_answers(
    subject: AnySubject, answers: Sequence[Answer], actor: str | None, action: Action = "answer"
) -> None:
    """An answer that changes nothing is left out, so a request can safely be sent twice."""
    known = {answer.key: answer.vote for answer in subject.answers}
    news = [
        answer
        for answer in answers
        if (answer.key in known if answer.withdrawn else subject.admits(answer))
        and (answer.withdrawn or known.get(answer.key, "unanswered") != answer.vote)
    ]
    if news:
        subject.history.add([Step(action, actor, answers=news)])


def _with_checked_options(subject: AnySubject, changes: Changes) -> Changes:
    options, changes = subject.settings, dict(changes)
    if "name" in changes:
        changes["name"] = checked_name(changes["name"])
    if "batch_size" in changes:
        subject.snapshot.library.settings.checked_batch_size(changes["batch_size"])
    learner, defaults = changes.get("learner", options.learner), subject.default_selectors
    if "learner" in changes:
        check_choice("learner", learner, defaults)
        if options.selector == defaults[options.learner]:
            changes.setdefault("selector", defaults[learner])
    if "selector" in changes:
        check_choice("selector", changes["selector"], subject.selectors)
    if changes.get("selector", options.selector) == "auto" and learner != "auto":
        raise UserError("The auto selector needs the auto learner. Change one of the two.")
    return changes
