"""The questions that links have been given, and where a link stands among its own."""

from collections import Counter, defaultdict
from typing import NamedTuple

import sqlalchemy as sa

from morelike.lazy import lazy
from morelike.storage.database import count
from morelike.teaching.answers import Answer, Question, question_about
from morelike.teaching.subject import AnySubject
from morelike.teaching.team.tables import Asked, Link


class Shown(NamedTuple):
    """A record of `Asked`, in a form that is quick to read by the thousand."""

    number: int
    left_id: int
    right_id: int
    is_repeat: bool

    @property
    def question(self) -> Question:
        return question_about(self.left_id, self.right_id)


Dealt = dict[int, list[Shown]]  # By the link's id, in order. It gives [] for a link that has none.


def dealt(subject: AnySubject, only: Link | None = None) -> Dealt:
    query = _asked(subject) if only is None else _asked(subject).where(Link.id == only.id)
    found: Dealt = defaultdict(list)
    for link_id, *shown in subject.snapshot.db.connection().execute(query.order_by(Asked.id)).all():
        found[link_id].append(Shown._make(shown))
    return found


def count_dealt(subject: AnySubject) -> int:
    return count(subject.snapshot.db, _asked(subject).with_only_columns(Asked.id))


def answered(subject: AnySubject, links: list[Link]) -> Counter[int]:
    """By each link's id, how many of its own questions have an answer, without the repeats.

    Other answers under its name, as from an earlier link or a table, do not count.
    """
    keys, given = {answer.key for answer in subject.answers}, dealt(subject)
    counts = Counter[int]()
    for link in links:
        done = keys.intersection((each.question, link.name) for each in given[link.id])
        counts[link.id] = min(len(done), link.questions)
    return counts


class Hand:
    """One link's questions, with its answers to them."""

    def __init__(self, subject: AnySubject, link: Link, shown: list[Shown]) -> None:
        self.subject, self.link, self.shown = subject, link, shown
        name, given = link.name, (*subject.answers, *subject.repeats)
        self._answers = {(a.question, a.is_repeat): a for a in given if a.annotator == name}

    @classmethod
    def of(cls, subject: AnySubject, link: Link) -> "Hand":
        return cls(subject, link, dealt(subject, link)[link.id])

    def answer_to(self, shown: Shown) -> Answer | None:
        return self._answers.get((shown.question, shown.is_repeat))

    @property
    def length(self) -> int:
        return self.link.questions + self.link.repeats

    @property
    def answered(self) -> int:
        """How many of its `length` are done."""
        repeats = sum(each.is_repeat and bool(self.answer_to(each)) for each in self.shown)
        return self._firsts_answered + repeats

    @lazy
    def waiting(self) -> list[Shown]:
        unanswered = [each for each in self.shown if not self.answer_to(each)]
        askable = self.subject.askable({each.question for each in unanswered})
        waiting = [each for each in unanswered if each.question in askable]
        # Questions that a filter hid were replaced. They must not add to the link's if they return.
        firsts = [each for each in waiting if not each.is_repeat]
        surplus = set(firsts[self.link.questions - self._firsts_answered :])
        return [each for each in waiting if each not in surplus]

    @property
    def firsts(self) -> int:
        """How many of the link's questions are answered or waiting. Repeats come on top."""
        return self._firsts_answered + sum(not each.is_repeat for each in self.waiting)

    @property
    def next_number(self) -> int:
        return self.shown[-1].number + 1 if self.shown else 1

    @lazy
    def _firsts_answered(self) -> int:
        done = {each.question for each in self.shown if not each.is_repeat and self.answer_to(each)}
        return min(len(done), self.link.questions)


def _asked(subject: AnySubject) -> sa.Select[int, int, int, int, bool]:
    columns = (Asked.link_id, Asked.number, Asked.left_id, Asked.right_id, Asked.is_repeat)
    return sa.select(*columns).join(Link).where(Link.subject_id == subject.record.id)
