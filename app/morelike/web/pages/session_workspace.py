"""What the session page shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from morelike.collections.tables import Image
from morelike.index.library import Library
from morelike.teaching.attributes import operations as attributes
from morelike.teaching.attributes.order import Order
from morelike.teaching.attributes.tables import Attribute
from morelike.teaching.sessions import check
from morelike.teaching.sessions.cards import card_of
from morelike.teaching.sessions.results import Result, Results, Showing, page
from morelike.teaching.sessions.search import Search, open_search
from morelike.teaching.sessions.settling import settling
from morelike.teaching.sessions.tables import Constraint
from morelike.web.pages.workspace import TILES, Address, method_of
from morelike.web.replies import describe_progress, reads_words
from morelike.web.shapes import LONGEST_LIST

_BEFORE_THE_LINE = 10
METHODS = {
    "fewest": ("Fewest answers", "auto", "auto"),
    "more": ("Find more", "auto", "top"),
    "apal": ("APAL, as published", "paper", "apal"),
}


@dataclass(frozen=True)
class View(Address):
    mode: Literal["grid", "one", "check"] = "grid"
    show: Literal["results", "line", "unanswered", "answers"] = "results"


def workspace(
    library: Library, session_id: int, view: View, keep: Sequence[int] = (), shown: int = 0
) -> dict[str, Any]:
    """`keep` lists the questions on the screen, which must not change under the user's hand."""
    search = open_search(library, session_id)
    card, counts = card_of(library, search.session), page(search, 0, 0, Showing(as_tiles=True))
    start = max((counts.matches or 0) - _BEFORE_THE_LINE, 0) if view.show == "line" else 0
    return {
        "card": card,
        "questions": _questions(search, view, keep),
        "check": check.report(search),
        "settling": settling(search),
        "unused_answers": search.unused_answers(),
        "progress": describe_progress(card.collection),
        "methods": METHODS,
        "method": method_of(search.session, METHODS),
        "scales": scales_of(search),
        "constraints": _chips(search),
        "reads_words": reads_words(card.collection),
        "counts": counts,
        **tiles(search, view, max(shown, TILES), start),
        "start": start,
    }


def tiles(search: Search, view: View, limit: int, offset: int) -> dict[str, Any]:
    if view.show == "answers":
        newest_first = search.images(list(reversed(search.votes))[offset:][:limit])
        items = [Result(image, 0, search.label_of(image.id), False) for image in newest_first]
        results = Results(len(search.votes), items)
    else:
        results = page(search, limit, offset, Showing(view.show == "unanswered", as_tiles=True))
    end = offset + len(results.items)
    return {"session": search.session, "view": view, "results": results, "end": end}


def scales_of(search: Search) -> list[Attribute]:
    _, found = attributes.recent(search.library, LONGEST_LIST, 0, search.session.collection_id)
    return sorted(found, key=lambda attribute: attribute.id)


def _chips(search: Search) -> list[tuple[Constraint, Order, Image]]:
    pictures = search.images([constraint.image_id for constraint in search.constraints])
    return [
        (constraint, search.orders[constraint.attribute_id], image)
        for constraint, image in zip(search.constraints, pictures, strict=True)
    ]


def _questions(search: Search, view: View, keep: Sequence[int]) -> list[Image]:
    kept = [id for id in dict.fromkeys(keep) if id not in search.votes]
    questions = search.images(kept[: search.session.batch_size])
    if len(questions) < search.session.batch_size:
        rows = {image.row for image in questions}
        fresh = check.questions(search) if view.mode == "check" else search.batch()
        questions += [image for image in fresh if image.row not in rows]
    return questions[: search.session.batch_size]
