"""Hands a link its questions, and takes its answers."""

from dataclasses import replace

import sqlalchemy as sa

from morelike.errors import NotFound
from morelike.judges import sides_and_repeats
from morelike.judges.asked_so_far import AskedQuestions, LinkQuestions, Shown
from morelike.judges.assignment import Assigner
from morelike.judges.tables import Asked, Link
from morelike.storage.database import LARGEST_ID
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.subject import AnySubject

_AHEAD = 3  # So that the next pictures are loaded before they are needed.


def in_sight(subject: AnySubject, link: Link, number: int) -> Shown:
    """A question whose pictures the link may still see."""
    if not subject.askable({(found := asked(subject, link, number)).question}):
        raise NotFound("This question has been withdrawn. Reload the page.")
    return found


def asked(subject: AnySubject, link: Link, number: int) -> Shown:
    query = sa.select(Asked).where(Asked.link_id == link.id, Asked.number == number)
    if not 0 < number <= LARGEST_ID or (found := subject.snapshot.db.scalar(query)) is None:
        raise NotFound("This link has no such question. Reload the page.")
    shown = Shown(number, found.left_id, found.right_id, found.is_repeat)
    return shown.with_stand_ins(subject.history.stand_ins)


def answer(
    subject: AnySubject,
    link: Link,
    number: int,
    choice: str,
    seconds: float | None = None,
    stacked: bool = False,
) -> bool:
    """False for a skip that was left out, because the question has a real answer by now."""
    shown, value = asked(subject, link, number), subject.shape_named(link.asks).value_of(choice)
    given = Answer(shown.left_id, shown.right_id, value, link.name, is_repeat=shown.is_repeat)
    return advance(subject, link, given.as_seen(seconds, stacked=stacked))


def take_back_last(subject: AnySubject, link: Link) -> str | None:
    """Gives the choice that was taken back, or None if the link has no answer."""
    own, shape = LinkQuestions.of(subject, link), subject.shape_named(link.asks)
    if not (given := [(a, shown) for shown in own.shown if (a := own.answer_to(shown))]):
        return None
    last, sides = max(given, key=lambda each: each[0].id)
    withdrawal = Answer(*last.question, None, link.name, withdrawn=True)
    advance(subject, link, replace(withdrawal, is_repeat=last.is_repeat))
    value = last.value and (last.value if last.left_id == sides.left_id else -last.value)
    return shape.choice_of(value) or str(value)


def advance(subject: AnySubject, link: Link, given: Answer | None = None) -> bool:
    """Store any answer, and the further questions that the link then needs, in one write.

    Says whether an answer was accepted.
    """
    answers = editing.prepare_answers(subject, [given] if given else [])
    name, afterwards, so_far = link.name, subject.supposing(answers), AskedQuestions.of(subject)
    drawn = _draw(afterwards, link, so_far)
    if not answers and not drawn:
        return False
    with editing.writable(subject) as current:
        if given:
            earlier = current.repeats if given.is_repeat else current.answers
            answers = editing.without_outdated(answers, (a for a in earlier if a.annotator == name))
            editing.store_answers(current, answers, name)
        # Another colleague or tab may have drawn, and perhaps the same ones.
        if len((asked_now := AskedQuestions.of(current)).entries) != len(so_far.entries):
            drawn = _draw(afterwards, link, asked_now)
        current.snapshot.db.add_all(Asked(link_id=link.id, **each._asdict()) for each in drawn)
    return bool(answers)


def _draw(subject: AnySubject, link: Link, so_far: AskedQuestions) -> list[Shown]:
    """The repeats are spread evenly among the link's questions."""
    own = LinkQuestions(subject, link, so_far.to(link))
    room = _AHEAD - len(own.waiting)
    drawn = sides_and_repeats.repeats(own, link.repeats * own.firsts // link.questions, room)
    if (wanted := min(room - len(drawn), link.questions - own.firsts)) > 0:
        questions = Assigner(subject, link, so_far).assign(wanted)
        drawn += sides_and_repeats.with_sides(own, questions, so_far, own.next_number + len(drawn))
    # When the subject runs out of questions early, the repeats that are left come at once.
    return drawn if drawn or own.waiting else sides_and_repeats.repeats(own, link.repeats, room)
