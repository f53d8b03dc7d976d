"""Hands a link its questions, and takes its answers."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from morelike.errors import NotFound, check_choice
from morelike.storage.database import LARGEST_ID
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Question
from morelike.teaching.subject import AnySubject
from morelike.teaching.team import dealing, links
from morelike.teaching.team.tables import Asked, Link

_AHEAD = 3  # So that the next pictures are loaded before they are needed.


@dataclass(frozen=True)
class Turn:
    """Where a link stands among the questions that it has been given."""

    waiting: list[Asked]
    answered: int


def turn_of(subject: AnySubject, link: Link) -> Turn:
    own = _given_to(subject, link)
    waiting, answered = _standing(subject, link, [each.question for each in own])
    return Turn([each for each in own if each.question in waiting], answered)


def answered_by(subject: AnySubject, link: Link) -> int:
    """Other answers under its name, as from an earlier link or a table, do not count."""
    return _answered(subject, link, [each.question for each in _given_to(subject, link)])


def asked(subject: AnySubject, link: Link, number: int) -> Asked:
    query = sa.select(Asked).where(Asked.link_id == link.id, Asked.number == number)
    if not 0 < number <= LARGEST_ID or (found := subject.snapshot.db.scalar(query)) is None:
        raise NotFound("This link has no such question. Reload the page.")
    return found


def answer(subject: AnySubject, link: Link, number: int, choice: str) -> bool:
    """False for a skip that was left out, because the question has a real answer by now."""
    shown, choices = asked(subject, link, number), subject.shapes[0].choices
    value = choices[check_choice("answer", choice, choices)]
    return bool(advance(subject, link, [Answer(shown.left_id, shown.right_id, value, link.name)]))


def take_back_last(subject: AnySubject, link: Link) -> str | None:
    """Gives the choice that was taken back, or None if the link has no answer."""
    shown = {each.question: each for each in _given_to(subject, link)}
    given = [each for each in _votes(subject, link).values() if each.question in shown]
    if not given:
        return None
    last, sides = given[-1], shown[given[-1].question]
    advance(subject, link, [Answer(*last.question, None, link.name, withdrawn=True)])
    return next(
        choice
        for choice, value in subject.shapes[0].choices.items()
        if Answer(sides.left_id, sides.right_id, value).vote == last.vote
    )


def advance(subject: AnySubject, link: Link, answers: Sequence[Answer] = ()) -> list[Answer]:
    """Store any answers, and the further questions that the link then needs, in one write.

    Gives the answers that were accepted.
    """
    answers = editing.prepare_answers(subject, answers)
    afterwards, dealt = subject.supposing(answers), _dealt(subject)
    questions = _draw(afterwards, link, *dealt)
    if not answers and not questions:
        return []
    with editing.writable(subject) as current:
        votes = _votes(current, link)
        answers = [each for each in answers if not _erases(each, votes.get(each.question))]
        editing.store_answers(current, answers, link.name)
        live, hands = _dealt(current)
        if hands != dealt[1]:  # Another colleague or tab has drawn, and perhaps the same ones.
            questions = _draw(afterwards, link, live, hands)
        for number, question in enumerate(questions, len(hands.get(link.id, ())) + 1):
            left, right = random.Random(f"{link.digest} {number}").sample(question, 2)
            shown = Asked(link_id=link.id, number=number, left_id=left, right_id=right)
            current.snapshot.db.add(shown)
    return answers


def _erases(answer: Answer, earlier: Answer | None) -> bool:
    """A page shows only unanswered questions, so such a skip comes from one that is out of date."""
    is_skip = answer.value is None and not answer.withdrawn
    return is_skip and earlier is not None and earlier.value is not None


def _draw(
    subject: AnySubject, link: Link, live: list[Link], hands: dealing.Hands
) -> list[Question]:
    if link.id not in hands:  # It has just been revoked.
        return []
    waiting, answered = _standing(subject, link, hands[link.id])
    wanted = min(_AHEAD, link.questions - answered) - len(waiting)
    return dealing.deal(subject, link, live, hands, wanted) if wanted > 0 else []


def _standing(subject: AnySubject, link: Link, own: list[Question]) -> tuple[list[Question], int]:
    """Which of the link's questions wait for an answer, and how many have one."""
    askable = subject.askable(set(own) - _votes(subject, link).keys())
    answered = _answered(subject, link, own)
    # Questions that a filter hid were replaced. They must not add to the link's if they return.
    return [each for each in own if each in askable][: link.questions - answered], answered


def _answered(subject: AnySubject, link: Link, own: list[Question]) -> int:
    return min(len(_votes(subject, link).keys() & own), link.questions)


def _votes(subject: AnySubject, link: Link) -> dict[Question, Answer]:
    """All that stand under the link's name, the oldest first."""
    return {each.question: each for each in subject.answers if each.annotator == link.name}


def _given_to(subject: AnySubject, link: Link) -> Sequence[Asked]:
    query = sa.select(Asked).where(Asked.link_id == link.id).order_by(Asked.number)
    return subject.snapshot.db.scalars(query).all()


def _dealt(subject: AnySubject) -> tuple[list[Link], dealing.Hands]:
    """The subject's live links, and the questions that each has been given."""
    live = [link for link in links.listed(subject) if not link.revoked]
    return live, {link.id: [each.question for each in _given_to(subject, link)] for link in live}
