"""Hands a link its questions, and takes its answers."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from morelike.errors import NotFound, check_choice
from morelike.storage.database import LARGEST_ID
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Question
from morelike.teaching.subject import AnySubject
from morelike.teaching.team.tables import Asked, Link

_AHEAD = 3  # So that the next pictures are loaded before they are needed.


@dataclass(frozen=True)
class Turn:
    """Where a link stands among the questions that it has been given."""

    waiting: list[Asked]
    answered: list[Asked]


def turn_of(subject: AnySubject, link: Link) -> Turn:
    own, _ = _given(subject, link)
    done = {answer.question for answer in subject.answers if answer.annotator == link.name}
    askable = subject.askable({each.question for each in own}) - done
    return Turn(
        [each for each in own if each.question in askable],
        [each for each in own if each.question in done],
    )


def asked(subject: AnySubject, link: Link, number: int) -> Asked:
    query = sa.select(Asked).where(Asked.link_id == link.id, Asked.number == number)
    if not 0 < number <= LARGEST_ID or (found := subject.snapshot.db.scalar(query)) is None:
        raise NotFound("This link has no such question. Reload the page.")
    return found


def answer(subject: AnySubject, link: Link, number: int, choice: str) -> None:
    shown, choices = asked(subject, link, number), subject.shapes[0].choices
    value = choices[check_choice("answer", choice, choices)]
    advance(subject, link, [Answer(shown.left_id, shown.right_id, value, link.name)])


def take_back_last(subject: AnySubject, link: Link) -> None:
    last = turn_of(subject, link).answered[-1:]
    advance(subject, link, [Answer(*a.question, None, link.name, withdrawn=True) for a in last])


def advance(subject: AnySubject, link: Link, answers: Sequence[Answer] = ()) -> None:
    """Store any answers, and the further questions that the link then needs, in one write."""
    answers = editing.prepare_answers(subject, answers)
    given, questions = _draw(subject.supposing(answers), link)
    if not answers and not questions:
        return
    with editing.writable(subject) as current:
        editing.store_answers(current, answers, link.name)
        if len(_given(current, link)[0]) == given:  # Else another tab has drawn them.
            for number, question in enumerate(questions, given + 1):
                left, right = random.Random(f"{link.secret} {number}").sample(question, 2)
                shown = Asked(link_id=link.id, number=number, left_id=left, right_id=right)
                current.snapshot.db.add(shown)


def _draw(subject: AnySubject, link: Link) -> tuple[int, list[Question]]:
    """How many questions the link has been given, and those that it should get next."""
    turn, (own, others) = turn_of(subject, link), _given(subject, link)
    wanted = min(_AHEAD, link.questions - len(turn.answered)) - len(turn.waiting)
    if wanted <= 0:
        return len(own), []
    votes = subject.shapes[0].among(subject.answers)
    answered = {vote.question for vote in votes}
    seen = {v.question for v in votes if v.annotator == link.name} | {a.question for a in own}
    fresh = subject.fresh_questions((seen | others) - answered)
    # What someone else has answered or been given, those with the fewest votes first.
    counts = Counter(vote.question for vote in votes if vote.value is not None)
    askable = subject.askable(others | answered) - seen
    shared = [*sorted(counts, key=counts.__getitem__), *sorted(others - answered)]
    shared = [question for question in shared if question in askable]

    drawn, only_shared = [], not fresh
    for number in range(len(own), len(own) + wanted):
        is_due = int((number + 1) * link.overlap) > int(number * link.overlap)
        if not (source := shared if shared and (is_due or only_shared) else fresh):
            break  # The next turn draws more.
        drawn.append(source.pop(0))
    return len(own), drawn


def _given(subject: AnySubject, link: Link) -> tuple[list[Asked], set[Question]]:
    """The link's questions, and those of the subject's other live links."""
    query = sa.select(Asked).join(Link).where(Link.subject_id == link.subject_id, ~Link.revoked)
    every = subject.snapshot.db.scalars(query.order_by(Asked.number)).all()
    own = [each for each in every if each.link_id == link.id]
    return own, {each.question for each in every if each.link_id != link.id}
