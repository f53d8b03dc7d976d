"""What the attribute pages show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from morelike.collections.tables import Image
from morelike.errors import UserError
from morelike.teaching.attributes.order import MOVEMENT_OVER, Order
from morelike.teaching.attributes.questions import Questions, joint_pairs
from morelike.teaching.attributes.schemas import (
    CHECKS_COUNTED,
    describe_attribute,
    describe_settling,
)
from morelike.teaching.attributes.tables import Attribute, Judgement
from morelike.web.pages.workspace import TILES, Address, method_of
from morelike.web.replies import describe_progress, reads_words

LADDER = range(1, 10)
_STRIP = 12
METHODS = {
    "fewest": ("Fewest answers", "auto", "auto"),
    "degal": ("DEGAL, as published", "paper", "degal"),
}


@dataclass(frozen=True)
class View(Address):
    mode: Literal["pairs", "grades", "check"] = "pairs"
    show: Literal["most", "least", "answers", "odds"] = "most"


@dataclass(frozen=True)
class Question:
    """Two pictures to compare or, if they are one, a picture to grade."""

    attribute: Attribute
    left: Image
    right: Image

    @property
    def key(self) -> str:
        return question_key(self.attribute.id, self.left.id, self.right.id)


def question_key(attribute_id: int, left_id: int, right_id: int) -> str:
    return f"{attribute_id}-{left_id}-{right_id}"


def read_key(key: str) -> tuple[int, int, int]:
    parts = key.split("-")
    if len(parts) != 3 or not all(part.isdecimal() and len(part) < 19 for part in parts):
        raise UserError("The page sent a question that cannot be read. Reload it.")
    return int(parts[0]), int(parts[1]), int(parts[2])


def workspace(
    questions: Questions, view: View, keep: Sequence[str] = (), shown: int = 0
) -> dict[str, Any]:
    """`keep` lists the question on the screen, which must not change under the user's hand."""
    order = questions.order
    if view.mode == "grades":
        pairs = [(image, image) for image in questions.to_grade()]
    else:
        pairs = questions.check_pairs() if view.mode == "check" else questions.pairs()
    kept = [q for q in _kept([order], keep) if (q.left is q.right) == (view.mode == "grades")]
    return {
        **_common(order),
        **tiles(questions, view, max(shown, TILES), 0),
        "questions": _deck(kept, [Question(order.attribute, *pair) for pair in pairs]),
        "strip": order.images(order.steps(_STRIP)),
        "settling": describe_settling(questions),
        "ladder": _ladder(order),
        "methods": METHODS,
        "method": method_of(order.attribute, METHODS),
        "movement_over": MOVEMENT_OVER,
        "checks_counted": CHECKS_COUNTED,
    }


def together(orders: Sequence[Order], keep: Sequence[str] = ()) -> dict[str, Any]:
    """One pair at a time, for each attribute in turn."""
    turns = [Question(order.attribute, *pair) for pair in joint_pairs(orders) for order in orders]
    return {
        **_common(orders[0]),
        "questions": _deck(_kept(orders, keep), turns)[: 2 * len(orders) + 2],
        "scales": [
            (
                describe_attribute(order.library, order.attribute),
                order.images(order.steps(_STRIP)),
                order.movement(),
            )
            for order in orders
        ],
        "movement_over": MOVEMENT_OVER,
    }


def tiles(questions: Questions, view: View, limit: int, offset: int) -> dict[str, Any]:
    order = questions.order
    items: list[Any]
    if view.show in ("most", "least"):
        total, rising = order.total * order.exists, view.show == "least"
        ids = order.ranking(None if rising else offset + limit)[0]
        places = range(total)[:: -1 if rising else 1][offset:][:limit]
        items = [*zip(places, order.images(ids[places].tolist()), strict=True)]
    else:
        given = [a for a, _ in order.at_odds()] if view.show == "odds" else order.answers[::-1]
        total, items = len(given), _with_pictures(order, given[offset:][:limit])
    attribute = describe_attribute(order.library, order.attribute)
    end = offset + len(items)
    return {"attribute": attribute, "view": view, "items": items, "total": total, "end": end}


def _common(order: Order) -> dict[str, Any]:
    collection = order.library.collection(order.attribute.collection_id)
    return {
        "collection": collection,
        "progress": describe_progress(collection),
        "reads_words": reads_words(collection),
    }


def _kept(orders: Sequence[Order], keep: Sequence[str]) -> list[Question]:
    """The pair on the screen, for its own attribute and those after it, where it is unanswered."""
    if not keep:
        return []
    attribute_id, *ids = read_key(keep[0])
    shown = orders[0].images(list(dict.fromkeys(ids)))
    start = next((at for at, o in enumerate(orders) if o.attribute.id == attribute_id), 0)
    return [
        Question(order.attribute, shown[0], shown[-1])
        for order in orders[start:]
        if not any([a.low_id, a.high_id] == sorted(ids) for a in order.answers)
    ]


def _deck(kept: list[Question], fresh: list[Question]) -> list[Question]:
    taken = [{question.left.id, question.right.id} for question in kept]
    return kept + [q for q in fresh if {q.left.id, q.right.id} not in taken]


def _ladder(order: Order) -> dict[int, Image | None]:
    """The picture last given each level."""
    latest = {a.value: a.low_id for a in order.answers if a.is_grade and a.value in LADDER}
    examples = dict(zip(latest, order.images(list(latest.values())), strict=True))
    return {level: examples.get(level) for level in LADDER}


def _with_pictures(order: Order, given: Sequence[Judgement]) -> list[tuple[Judgement, Question]]:
    shown = order.images([id for answer in given for id in answer.shown])
    return [
        (answer, Question(order.attribute, left, right))
        for answer, left, right in zip(given, shown[::2], shown[1::2], strict=True)
    ]
