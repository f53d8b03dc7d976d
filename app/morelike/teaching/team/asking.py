"""Hands a link its questions, and takes its answers."""

import random
from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from morelike.errors import NotFound
from morelike.index.library import Library
from morelike.storage.database import LARGEST_ID, Transaction
from morelike.teaching.team.subjects import Key, Vote, subject_of
from morelike.teaching.team.tables import Link, Question

_AHEAD = 3  # So that the next pictures are loaded before they are needed.


@dataclass(frozen=True)
class Turn:
    waiting: list[Question]
    answered: list[Question]


def turn_of(library: Library, link: Link) -> Turn:
    """The questions to answer now. New ones are drawn as they are needed."""
    subject = subject_of(library, link)
    votes = subject.votes()
    done = {vote.key for vote in votes if vote.annotator == link.name}
    with library.database.read() as db:
        own, others = _given(db, link)
    # The owner may have filtered a picture out since, or put it into the query.
    askable = subject.askable(others | {each.key for each in own} | {vote.key for vote in votes})
    askable -= done
    waiting = [question for question in own if question.key in askable]
    answered = [question for question in own if question.key in done]
    if (wanted := min(_AHEAD, link.questions - len(answered)) - len(waiting)) > 0:
        seen = done | {question.key for question in own}
        fresh = subject.fresh((seen | others) - {vote.key for vote in votes})
        shared = [key for key in _shared(votes, others, seen) if key in askable]
        keys = _choose(link, len(own), wanted, fresh, shared)
        waiting += _hand_out(library, link, len(own), keys)[len(own) :]
    return Turn(waiting, answered)


def question(library: Library, link: Link, number: int) -> Question:
    query = sa.select(Question).where(Question.link_id == link.id)
    with library.database.read() as db:
        found = (
            db.scalar(query.where(Question.number == number)) if 0 < number <= LARGEST_ID else None
        )
    if found is None:
        raise NotFound("This link has no such question. Reload the page.")
    return found


def _given(db: Transaction, link: Link) -> tuple[list[Question], set[Key]]:
    """The link's questions, and those of the other live links to its subject."""
    alike = (Link.session_id == link.session_id) & (Link.attribute_id == link.attribute_id)
    query = sa.select(Question).join(Link).where(alike, ~Link.revoked).order_by(Question.number)
    every = db.scalars(query).all()
    own = [question for question in every if question.link_id == link.id]
    return own, {question.key for question in every if question.link_id != link.id}


def _shared(votes: list[Vote], others: set[Key], seen: set[Key]) -> list[Key]:
    """What someone else has answered or been given, those with the fewest votes first."""
    counts = Counter(vote.key for vote in votes if vote.value is not None)
    unanswered = sorted(others - {vote.key for vote in votes})
    return [
        key for key in [*sorted(counts, key=counts.__getitem__), *unanswered] if key not in seen
    ]


def _choose(link: Link, given: int, wanted: int, fresh: list[Key], shared: list[Key]) -> list[Key]:
    keys, only_shared = [], not fresh
    for number in range(given, given + wanted):
        is_due = int((number + 1) * link.overlap) > int(number * link.overlap)
        if not (source := shared if shared and (is_due or only_shared) else fresh):
            break  # The next turn draws more.
        keys.append(source.pop(0))
    return keys


def _hand_out(library: Library, link: Link, given: int, keys: list[Key]) -> list[Question]:
    with library.database.write() as db:
        own, _ = _given(db, link)
        if len(own) == given:  # Else another tab has drawn them.
            for number, key in enumerate(keys, given + 1):
                left, right = random.Random(f"{link.secret} {number}").sample(key, 2)
                own.append(Question(link_id=link.id, number=number, left_id=left, right_id=right))
            db.add_all(own[given:])
        return own
