"""What a link asks about: a session or an attribute, seen alike."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from morelike.errors import check_choice
from morelike.index.catalog import Catalog
from morelike.index.library import Library
from morelike.teaching.attributes import answers
from morelike.teaching.attributes.order import open_order
from morelike.teaching.attributes.questions import questions_about
from morelike.teaching.sessions import labels
from morelike.teaching.sessions.constraints import SessionOrigins
from morelike.teaching.sessions.search import open_search
from morelike.teaching.team.tables import Link, Question

Key = tuple[int, int]  # A question: two image ids, rising, or one twice.
Kind = Literal["sessions", "attributes"]


class Vote(NamedTuple):
    key: Key
    annotator: str | None
    value: int | None  # None is a skip.


@dataclass(frozen=True)
class SessionSubject:
    library: Library
    id: int

    def votes(self) -> list[Vote]:
        given = labels.listed(self.library, self.id)
        return [Vote((g.image_id, g.image_id), g.annotator, g.relevant) for g in given]

    def fresh(self, taken: set[Key]) -> list[Key]:
        search = open_search(self.library, self.id).without([id for id, _ in taken])
        return [(image.id, image.id) for image in search.batch()]

    def answer(self, question: Question, choice: str, annotator: str) -> None:
        words = {"yes": True, "no": False, "skip": None}
        relevant = words[check_choice("answer", choice, words)]
        labels.give(self.library, self.id, [labels.Answer(question.left_id, relevant, annotator)])

    def askable(self, keys: set[Key]) -> set[Key]:
        search = open_search(self.library, self.id)
        return _listed(search.whole, keys) - {(id, id) for id in search.session.image_ids}

    def take_back(self, question: Question, annotator: str) -> None:
        labels.take_back(self.library, self.id, question.left_id, annotator)


@dataclass(frozen=True)
class AttributeSubject:
    library: Library
    id: int

    def votes(self) -> list[Vote]:
        given = answers.listed(self.library, self.id)
        return [Vote((g.low_id, g.high_id), g.annotator, g.value) for g in given if not g.is_grade]

    def fresh(self, taken: set[Key]) -> list[Key]:
        order = open_order(self.library, self.id)
        questions = questions_about(order, SessionOrigins(self.library))
        pairs = replace(questions, unasked=sorted(taken)).pairs()
        return [(min(a.id, b.id), max(a.id, b.id)) for a, b in pairs]

    def answer(self, question: Question, choice: str, annotator: str) -> None:
        side = answers.SIDES[check_choice("answer", choice, answers.SIDES)]
        given = answers.Comparison(question.left_id, question.right_id, side, annotator)
        answers.compare(self.library, self.id, [given], SessionOrigins(self.library))

    def askable(self, keys: set[Key]) -> set[Key]:
        return _listed(open_order(self.library, self.id).whole, keys)

    def take_back(self, question: Question, annotator: str) -> None:
        answers.take_back(self.library, self.id, question.key, annotator)


def _listed(catalog: Catalog | None, keys: set[Key]) -> set[Key]:
    if catalog is None:
        return set()
    mask = catalog.mask_of([id for key in keys for id in key]) & catalog.present
    listed = set(catalog.ids[mask].tolist())
    return {key for key in keys if listed.issuperset(key)}


Subject = SessionSubject | AttributeSubject


def subject_named(library: Library, kind: Kind, id: int) -> Subject:
    return (SessionSubject if kind == "sessions" else AttributeSubject)(library, id)


def subject_of(library: Library, link: Link) -> Subject:
    kind: Kind = "sessions" if link.session_id else "attributes"
    return subject_named(library, kind, link.session_id or link.attribute_id or 0)
