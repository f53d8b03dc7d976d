"""What the attribute pages show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from morelike.errors import UserError
from morelike.kinds.attributes import best, questions, study
from morelike.kinds.attributes.attribute import GRADE, MOST_PICKS, SIDES, Attribute
from morelike.kinds.attributes.order import Order
from morelike.kinds.attributes.when_to_stop import CHECKS_COUNTED, MOVEMENT_OVER, movement, settling
from morelike.library.tables import Image
from morelike.teaching.answers import CARRIED, question_about
from morelike.teaching.listing import View, listed
from morelike.teaching.titles import titles_of
from morelike.web.pages.workspace import THE_TOP, Address, InSight, common_values

LADDER = range(1, 10)
_STRIP = 12
_SETTLED_MOVEMENT = 0.02
# Picks have settled once few of them change, but not before there are this many answers for each.
_SETTLED_SHARE_CHANGED, _ANSWERS_A_PICK = 0.1, 4
METHODS = {
    "fewest": ("Fewest answers", "auto", "auto"),
    "degal": ("DEGAL, as published", "paper", "degal"),
}


@dataclass(frozen=True)
class Tabs(Address):
    mode: Literal["pairs", "grades", "check"] = "pairs"
    show: Literal["most", "least", "answers", "odds"] = "most"


@dataclass(frozen=True)
class Card:
    """A question on the page: two pictures to compare or, if they are one, a picture to grade."""

    attribute: Attribute
    left: Image
    right: Image

    @property
    def key(self) -> str:
        return card_key(self.attribute.id, self.left.id, self.right.id)


def card_key(attribute_id: int, left_id: int, right_id: int) -> str:
    return f"{attribute_id}-{left_id}-{right_id}"


def read_key(key: str) -> tuple[int, int, int]:
    parts = key.split("-")
    if len(parts) != 3 or not all(part.isdecimal() and len(part) < 19 for part in parts):
        raise UserError("The page sent a question that cannot be read. Reload it.")
    return int(parts[0]), int(parts[1]), int(parts[2])


def workspace(
    attribute: Attribute, view: Tabs, keep: Sequence[str] = (), in_sight: InSight = THE_TOP
) -> dict[str, Any]:
    order, is_study = attribute.fit, attribute.settings.study is not None
    view = replace(view, mode="pairs") if is_study else view
    kept = [c for c in _kept([attribute], keep) if (c.left is c.right) == (view.mode == "grades")]
    if view.mode == "grades":
        pairs = [(image, image) for image in questions.to_grade(order)]
    elif view.mode == "check":
        pairs = questions.check_pairs(order)
    else:  # A study keeps count of what it shows, so it must know of the pair on the screen.
        waiting = [question_about(card.left.id, card.right.id) for card in kept if is_study]
        pairs = questions.pairs(order, waiting)
    return {
        **common_values(attribute, METHODS),
        **in_sight.of(partial(tiles, attribute, view)),
        "questions": _deck(kept, [Card(attribute, *pair) for pair in pairs]),
        "album": attribute.album,
        "carried": sum(answer.has(CARRIED) for answer in attribute.answers),
        **_outcome(attribute),
        "ladder": _ladder(attribute),
        "movement_over": MOVEMENT_OVER,
        "checks_counted": CHECKS_COUNTED,
    }


def together(attributes: Sequence[Attribute], keep: Sequence[str] = ()) -> dict[str, Any]:
    """One pair at a time, for each attribute in turn."""
    pairs = questions.joint_pairs([attribute.fit for attribute in attributes])
    turns = [Card(each, *pair) for pair, ids in pairs for each in attributes if each.id in ids]
    return {
        **common_values(attributes[0], METHODS),
        "questions": _deck(_kept(attributes, keep), turns)[: 2 * len(attributes) + 2],
        "attributes": attributes,
        "titles": titles_of(attributes[0].snapshot, attributes[0].collection_id, Attribute.kind),
        "has_settled": all(_has_settled(attribute.fit) for attribute in attributes),
        "scales": [(a.describe(), a.fit.strip(_STRIP), movement(a.fit)) for a in attributes],
        "movement_over": MOVEMENT_OVER,
    }


def tiles(attribute: Attribute, view: Tabs, limit: int, offset: int) -> dict[str, Any]:
    order, items, total = attribute.fit, list[Any](), 0
    if view.show in ("answers", "odds"):
        given = [a for a, _ in order.at_odds()] if view.show == "odds" else attribute.answers[::-1]
        total, some = len(given), given[offset:][:limit]
        shown = iter(attribute.images([id for a in some for id in (a.left_id, a.right_id)]))
        items = [(answer, Card(attribute, next(shown), next(shown))) for answer in some]
    elif order.exists:
        results = listed(order, View(reverse=view.show == "least"), limit, offset)
        total = results.total
        places = range(total)[:: -1 if view.show == "least" else 1][offset:]
        items = [(place, each.image) for place, each in zip(places, results.items, strict=False)]
    values = {
        "attribute": attribute.describe(),
        "view": view,
        "sides": SIDES,
        "carried_note": CARRIED,
    }
    return values | {"items": items, "total": total, "end": offset + len(items)}


def _outcome(attribute: Attribute) -> dict[str, Any]:
    """What stands beside the questions: a study's progress, the picks, or the order so far."""
    order = attribute.fit
    if attribute.settings.study:
        return {"standing": study.progress(order)}
    if count := attribute.settings.best:
        return _picks(attribute, count) | {"settling": settling(order)}
    strip, has_settled = order.strip(_STRIP), _has_settled(order)
    return {"strip": strip, "has_settled": has_settled, "settling": settling(order)}


def _has_settled(order: Order) -> bool:
    return (moved := movement(order)) is not None and moved < _SETTLED_MOVEMENT


def _picks(attribute: Attribute, count: int) -> dict[str, Any]:
    picks, changed = [], None
    if attribute.fit.exists:
        results = listed(attribute.order_of("best"), View())
        picks = [result.image for result in results.items]
        changed = best.changes(attribute.fit, count, results.ids)
    is_still = changed is not None and changed <= _SETTLED_SHARE_CHANGED * len(picks)
    return {
        "picks": picks,
        "bursts": best.bursts_of(attribute.fit, [image.id for image in picks]) if picks else {},
        "has_order": attribute.fit.exists,
        "changed": changed,
        "changes_over": best.CHANGES_OVER,
        "most_picks": MOST_PICKS,
        "has_settled": is_still and len(attribute.fit.judgements) >= _ANSWERS_A_PICK * len(picks),
    }


def _kept(attributes: Sequence[Attribute], keep: Sequence[str]) -> list[Card]:
    """The pair on the screen, for its own attribute and those after it, where it is unanswered."""
    if not keep:
        return []
    attribute_id, *ids = read_key(keep[0])
    shown = attributes[0].images(list(dict.fromkeys(ids)))
    start = next((at for at, each in enumerate(attributes) if each.id == attribute_id), 0)
    alike = questions.alike([attribute.fit for attribute in attributes[start:]])[0]
    return [
        Card(attribute, shown[0], shown[-1])
        for attribute in attributes[start:]
        if attribute.id in (order.attribute_id for order in alike)
        if question_about(*ids) not in (answer.question for answer in attribute.heeded)
    ]


def _deck(kept: list[Card], fresh: list[Card]) -> list[Card]:
    taken = [{card.left.id, card.right.id} for card in kept]
    return kept + [card for card in fresh if {card.left.id, card.right.id} not in taken]


def _ladder(attribute: Attribute) -> dict[int, Image | None]:
    """The picture last given each level."""
    latest = {a.value: a.left_id for a in GRADE.among(attribute.heeded) if a.value in LADDER}
    examples = dict(zip(latest, attribute.images(list(latest.values())), strict=True))
    return {level: examples.get(level) for level in LADDER}
