"""Every change to a subject. Each is all or nothing, and is on the disk when it returns.

A change is prepared in the caller's snapshot, since that can be slow. It is then checked against
the present state, and added to the history, in one write transaction.

Programs `give` answers and `take_back` one. On a page, the owner can `reply` to the
questions, `decide` about a picture or a pair among the results, `rule_on` a colleague's vote, and
`set_judge_aside` a judge.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from morelike.errors import Conflict, UserError, check_choice
from morelike.library import albums, images, lookup
from morelike.library.filters import Filters
from morelike.library.stacks import identical
from morelike.names import checked_annotator, checked_name
from morelike.selection.resolving import keep_list, sieve, sources_of
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection, Source
from morelike.teaching.answers import IMPLIED, MOST_SECONDS, SECOND_LOOK, Answer, Question
from morelike.teaching.history import Action, Step
from morelike.teaching.settings import Changes
from morelike.teaching.subject import AnySubject, kinds_in, owner_of, subjects_in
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
    changes = prepare_changes(snapshot, kind, collection_id, changes)
    with snapshot.writing() as current:
        return store_subject(current, kind, collection_id, changes)


def change(subject: AnySubject, changes: Changes) -> None:
    changes = prepare_changes(
        subject.snapshot, type(subject), subject.collection_id, changes, subject.settings.filters
    )
    with writable(subject) as current:
        store_changes(current, changes)


def give(subject: AnySubject, answers: Sequence[Answer], actor: str | None = None) -> None:
    answers = prepare_answers(subject, answers)
    with writable(subject) as current:
        store_answers(current, answers, checked_annotator(actor))


def reply(subject: AnySubject, answers: Sequence[Answer]) -> int:
    """The owner's reply to questions, which someone may have answered since they were shown.

    Skips and implied answers never contradict a real answer.
    Returns how many of them were left out for that reason.
    """
    answers = prepare_answers(subject, answers)
    with writable(subject) as current:
        kept = without_outdated(answers, current.heeded)
        store_answers(current, kept, None)
    return len(answers) - len(kept)


def without_outdated(answers: Sequence[Answer], earlier: Iterable[Answer]) -> list[Answer]:
    """The answers, without the skips and implied ones that contradict a real, earlier answer.

    A page shows only unanswered questions, so those come from one that is out of date.
    """
    given = (answer for answer in answers if not answer.withdrawn)
    weak = {a.question: a.vote for a in given if a.value is None or a.note(IMPLIED)}
    real = (answer for answer in earlier if answer.value is not None)
    outdated = {a.question for a in real if weak.get(a.question, a.vote) != a.vote}
    return [answer for answer in answers if answer.question not in outdated]


def decide(subject: AnySubject, answers: Sequence[Answer]) -> None:
    """The owner's answers, given in sight of the colleagues' votes. They overrule those votes."""
    answers = prepare_answers(subject, answers)
    decided = {answer.question: answer.vote for answer in answers if answer.value is not None}
    with writable(subject) as current:
        overruled = [
            vote.ruling(set_aside=True)
            for vote in current.heeded
            if vote.annotator and vote.value is not None and current.overrules_whole_votes
            if decided.get(vote.question, vote.vote) != vote.vote
        ]
        _add_answers(current, [*_changed_answers(current, answers), *overruled], None, "decide")


def rule_on(subject: AnySubject, question: Question, annotator: str, *, set_aside: bool) -> None:
    """Set a colleague's vote aside, or bring it back."""
    with writable(subject) as current:
        if annotator in current.judges_set_aside:
            raise Conflict(
                f"“{annotator}” is set aside as a judge, so none of their votes count. Bring them "
                "back first, under “Ask colleagues to answer”."
            )
        rulings = [
            vote.ruling(set_aside=set_aside)
            for vote in current.answers
            if vote.key == (question, annotator) and vote.is_set_aside != set_aside
        ]
        _add_answers(current, rulings, None, "decide")


def set_judge_aside(subject: AnySubject, judge: str, *, set_aside: bool) -> None:
    """Set a judge aside, with their later votes too, or bring them back. Rulings on votes stay."""
    with writable(subject) as current:
        if (judge in current.judges_set_aside) != set_aside:
            current.history.add([Step("vet", settings={"judge": judge, "set_aside": set_aside})])


def take_back(subject: AnySubject, left_id: int, right_id: int, annotator: str | None) -> None:
    """Doing so twice is no error, for it may be a double click."""
    for image_id in (left_id, right_id):
        images.named_in_url(subject.snapshot.db, subject.collection.id, image_id)
    give(subject, [Answer(left_id, right_id, None, annotator, withdrawn=True)], annotator)


def undo(
    subject: AnySubject, actor: str | None = None, wanted: Callable[[Step], bool] | None = None
) -> Step | None:
    """Reverse the actor's last step, or the last `wanted` one. Returns what was reversed."""
    actor = checked_annotator(actor)
    with writable(subject) as current:
        if step := next(filter(wanted, current.history.undoable(actor)), None):
            current.history.add([Step("undo", actor, target_id=step.id)])
        return step


def redo(subject: AnySubject, actor: str | None = None) -> Step | None:
    """Returns what is in effect again."""
    actor = checked_annotator(actor)
    with writable(subject) as current:
        if (last_undo := current.history.to_redo(actor)) is None:
            return None
        current.history.add([Step("redo", actor, target_id=last_undo.id)])
        return current.history.substance_of(last_undo)


def remove(subject: AnySubject) -> None:
    """Its history and its links go with it. Whatever follows its results keeps those."""
    with writable(subject) as current:
        keep_followed_lists(current)
        current.snapshot.db.delete(current.record)


def keep_followed_lists(current: AnySubject, wanted: Callable[[Source], object] = bool) -> None:
    """Before lists of its own cease to be, store those that a subject or an album follows."""
    snapshot, collection_id = current.snapshot, current.collection_id
    users = [other.selection for other in subjects_in(snapshot, collection_id)]
    users += map(Selection.of_album, albums.live(snapshot.db, collection_id))
    used = (source for user in users for source in sources_of(snapshot, user) if wanted(source))
    sources = {s.model_dump_json(): s for s in used if owner_of(snapshot, s) is current}
    for source in sources.values():
        keep_list(snapshot, collection_id, source)


def prepare_changes(
    snapshot: Snapshot,
    kind: type[AnySubject],
    collection_id: int,
    changes: Changes,
    before: Filters | None = None,
) -> Changes:
    """The changes as they will be stored. `before` has the filters that stand."""
    collection = lookup.named_in_body(snapshot.db, collection_id)
    filters = Filters.model_validate(changes.get("filters") or {})
    if filters.among and filters.among != (before and before.among):
        sieve(snapshot, collection_id, Filters(among=filters.among))  # Raises if there is none.
        if owner := owner_of(snapshot, source := Source.at(filters.among)):
            among = owner.part(source.scope, source.options).address
            changes = changes | {"filters": filters.model_copy(update={"among": among})}
    return kind.prepare(snapshot, collection, changes)


def prepare_answers(subject: AnySubject, answers: Sequence[Answer]) -> list[Answer]:
    """Those of one request, which has a limit."""
    subject.snapshot.library.settings.check_answer_count(len(answers))
    return checked_answers(subject, answers)


def checked_answers(subject: AnySubject, answers: Sequence[Answer]) -> list[Answer]:
    """Of several answers to one question by one annotator, the last counts. It gives copies."""
    answers = [replace(each, annotator=checked_annotator(each.annotator)) for each in answers]
    for answer in answers:
        if answer.seconds is not None and not 0 < answer.seconds <= MOST_SECONDS:
            answer.seconds = None  # The answer is good, even if its time cannot be believed.
    ids = sorted({id for answer in answers for id in answer.question})
    images.checked_ids(subject.snapshot.db, subject.collection_id, ids)
    answers = [answer.with_stand_ins(subject.history.stand_ins) for answer in answers]
    return subject.annotated([*{(each.key, each.is_repeat): each for each in answers}.values()])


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
    changes = _with_checked_selection(subject, _with_checked_options(subject, changes))
    changes, withdrawn = subject.consequences(changes)
    before = subject.settings.model_dump(mode="json")
    after = subject.Settings.model_validate(before | changes).model_dump(mode="json")
    # The first step holds every setting, so that a later release can have other defaults.
    if action != "create":
        after = {name: value for name, value in after.items() if value != before[name]}
    if after.keys() & subject.clearing_settings:
        cleared = sorted(subject.cleared_settings - changes.keys())
        after |= {name: None for name in cleared if before[name] is not None}
    if after:
        subject.history.add([Step(action, settings=after, answers=withdrawn)])


def store_answers(subject: AnySubject, answers: Sequence[Answer], actor: str | None) -> None:
    _add_answers(subject, _changed_answers(subject, answers), actor, "answer")


def _changed_answers(subject: AnySubject, answers: Sequence[Answer]) -> list[Answer]:
    """An answer that changes nothing is left out, so a request can safely be sent twice."""
    names = {answer.annotator for answer in answers}
    theirs = (a for a in (*subject.answers, *subject.repeats) if a.annotator in names)
    known = {(answer.key, answer.is_repeat): answer for answer in theirs}

    def is_a_change(answer: Answer) -> bool:
        earlier = known.get((answer.key, answer.is_repeat))
        if answer.withdrawn:
            return earlier is not None
        return subject.admits(answer) and (
            earlier is None
            or earlier.vote != answer.vote
            or (answer.is_set_aside and not earlier.is_set_aside)
            or bool(answer.note(SECOND_LOOK) and not earlier.note(SECOND_LOOK))
        )

    # Identical copies share their answers, so an earlier one on a copy must not stand against this.
    said = [a for a in answers if not a.is_pair and (a.withdrawn or a.value is not None)]
    given = {answer.key for answer in answers}
    ids = [answer.left_id for answer in said if subject.shares_answers]
    copies = identical.others_like(subject.snapshot.db, subject.collection_id, ids)
    alike = (replace(a, left_id=id, right_id=id) for a in said for id in copies.get(a.left_id, ()))
    on_copies = {a.key: a for a in alike if (a.key, a.is_repeat) in known and a.key not in given}
    every = (*on_copies.values(), *answers)
    joined = (subject.joined(known.get((a.key, a.is_repeat)), a) for a in every)
    changed = [*filter(is_a_change, joined)]
    replaced = subject.history.on_files_that_have_gone(changed)
    return [
        Answer(a.left_id, a.right_id, None, a.annotator, withdrawn=True) for a in replaced
    ] + changed


def _add_answers(
    subject: AnySubject, answers: list[Answer], actor: str | None, action: Action
) -> None:
    if answers:
        subject.history.add([Step(action, actor, answers=answers)])


def store_import(
    subject: _Subject, changes: Changes, answers: Sequence[Answer]
) -> tuple[_Subject, list[Answer]]:
    """Answers and the changes that they need, as one step. The changes have no consequences.

    Gives the subject with its new settings, and the answers that changed something.
    """
    changed = with_changes(subject, changes)
    settings = changed.settings.model_dump(mode="json", include=set(changes)) or None
    if (stored := _changed_answers(changed, answers)) or settings:
        subject.history.add([Step("import", settings=settings, answers=stored)])
    return changed, stored


def with_changes(subject: _Subject, changes: Changes) -> _Subject:
    """The subject as it would be with these settings. Nothing is stored."""
    changed = type(subject)(subject.snapshot, subject.record)
    changed.settings = subject.Settings.model_validate(dict(subject.settings) | changes)
    return changed


def _with_checked_selection(subject: AnySubject, changes: Changes) -> Changes:
    snapshot, collection_id = subject.snapshot, subject.collection_id
    if source := changes.get("source"):
        other = kinds_in(snapshot)[source.kind].required(snapshot, source.id, collection_id)
        store_changes(other, other.when_used_by(subject))
    if "filters" not in changes:
        return changes
    filters = Filters.model_validate(changes["filters"] or {})
    if filters.album_id not in (None, subject.settings.filters.album_id):
        # Raises UserError if the album is unknown.
        albums.of_collection(snapshot.db, collection_id, filters.album_id or 0)
    if subject.is_fed_by_itself(Selection(collection_id=collection_id, filters=filters)):
        raise Conflict(
            f"That list follows the results of “{subject.title}”, which cannot work on its own "
            "results. Keep the list as an album that is not live, and choose that."
        )
    return changes | {"filters": filters}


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
