"""The questions that links have been given, and where a link stands among its own."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from morelike.judges.tables import Asked, Link
from morelike.lazy import lazy
from morelike.teaching.answers import Answer, Question, question_about
from morelike.teaching.log import Log
from morelike.teaching.subject import AnySubject

_BYTES_EACH = 400  # Roughly what a question takes in memory.


class Shown(NamedTuple):
    """A record of `Asked`, in a form that is quick to read by the thousand."""

    number: int
    left_id: int
    right_id: int
    is_repeat: bool

    @property
    def question(self) -> Question:
        return question_about(self.left_id, self.right_id)

    def with_stand_ins(self, stand_ins: Mapping[int, int]) -> "Shown":
        """As the answer to it is read."""
        moved = Answer(self.left_id, self.right_id, None).with_stand_ins(stand_ins)
        return self._replace(left_id=moved.left_id, right_id=moved.right_id)


class _Entry(NamedTuple):
    id: int
    link_id: int
    shown: Shown
    question: Question


class AskedQuestions(Log[_Entry]):
    """All the questions that a subject's links have been given."""

    @classmethod
    def of(cls, subject: AnySubject) -> "AskedQuestions":
        db = subject.snapshot.db
        columns = (getattr(Asked, name) for name in ("id", "link_id", *Shown._fields))
        query = sa.select(*columns).join(Link).where(Link.subject_id == subject.record.id)

        def read(wanted: sa.ColumnElement[bool]) -> list[_Entry]:
            records = db.connection().execute(query.where(wanted).order_by(Asked.id))
            found = ((id, link_id, Shown._make(rest)) for id, link_id, *rest in records)
            return [_Entry(id, link_id, shown, shown.question) for id, link_id, shown in found]

        stored = cls.read(
            subject.snapshot,
            subject.record,
            last_id=db.scalar(sa.select(sa.func.max(Asked.id))) or 0,
            is_stored=lambda entry: read(Asked.id == entry.id) == [entry],
            read_after=lambda id: read(Asked.id > id),
        )
        if not (stand_ins := subject.history.stand_ins):
            return stored
        moved = ((each, each.shown.with_stand_ins(stand_ins)) for each in stored.entries)
        return cls([each._replace(shown=shown, question=shown.question) for each, shown in moved])

    @property
    def nbytes(self) -> int:
        return _BYTES_EACH * len(self.entries)

    def to(self, link: Link) -> list[Shown]:
        """In order."""
        link_id = link.id
        return [each.shown for each in self.entries if each.link_id == link_id]

    @lazy
    def firsts(self) -> dict[int, list[Question]]:
        """By the link's id, its questions without the repeats."""
        found = defaultdict(list)
        for _, link_id, shown, question in self.entries:
            if not shown.is_repeat:
                found[link_id].append(question)
        return dict(found)


def answered(subject: AnySubject, links: list[Link]) -> Counter[int]:
    """By each link's id, how many of its own questions have an answer, without the repeats.

    Other answers under its name, as from an earlier link or a table, do not count.
    """
    keys, given = {answer.key for answer in subject.answers}, AskedQuestions.of(subject).firsts
    counts = Counter[int]()
    for link in links:
        done = keys.intersection((question, link.name) for question in given.get(link.id, ()))
        counts[link.id] = min(len(done), link.questions)
    return counts


class LinkQuestions:
    """One link's questions, with its answers to them."""

    def __init__(self, subject: AnySubject, link: Link, shown: list[Shown]) -> None:
        self.subject, self.link, self.shown = subject, link, shown
        name, given = link.name, (*subject.answers, *subject.repeats)
        self._answers = {(a.question, a.is_repeat): a for a in given if a.annotator == name}

    @classmethod
    def of(cls, subject: AnySubject, link: Link) -> "LinkQuestions":
        return cls(subject, link, AskedQuestions.of(subject).to(link))

    def answer_to(self, shown: Shown) -> Answer | None:
        return self._answers.get((shown.question, shown.is_repeat))

    @property
    def length(self) -> int:
        """A small set may run out of questions early."""
        return self.answered if self.is_finished else self.link.questions + self.link.repeats

    @property
    def is_finished(self) -> bool:
        """Each answer draws the next questions, so if none waits, none was left."""
        return bool(self.answered) and not self.waiting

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
