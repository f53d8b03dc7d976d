"""What the session page shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.sessions import second_looks
from morelike.kinds.sessions.check import MatchCheck
from morelike.kinds.sessions.schemas import DATE_SORTS
from morelike.kinds.sessions.session import Session
from morelike.kinds.sessions.suggestions import ON_A_PAGE, suggestions
from morelike.kinds.sessions.when_to_stop import settling
from morelike.library import images, plain_measures
from morelike.library.tables import UNFINISHED, Image
from morelike.teaching.listing import Results, View, listed
from morelike.teaching.titles import titles_of
from morelike.web.filtering import as_query
from morelike.web.kinds.sessions import grid
from morelike.web.pages.workspace import THE_TOP, Address, InSight, common_values
from morelike.web.prefix import prefixed

_BEFORE_THE_LINE = 10
METHODS = {
    "fewest": ("Fewest answers", "auto", "auto"),
    "more": ("Find more", "auto", "top"),
    "apal": ("APAL, as published", "paper", "apal"),
}


@dataclass(frozen=True)
class Tabs(Address):
    mode: Literal["results", "grid", "one", "check"] = "results"
    show: Literal["results", "line", "unanswered", "answers"] = "results"


def workspace(
    session: Session, view: Tabs, keep: Sequence[int] = (), in_sight: InSight = THE_TOP
) -> dict[str, Any]:
    counts = listed(session.fit, View(), 0)
    start = max((counts.matches or 0) - _BEFORE_THE_LINE, 0) if view.show == "line" else 0
    values = {
        **common_values(session, METHODS),
        **in_sight.of(partial(tiles, session, view), start),
        "start": start,
        "counts": counts,
        "unused_answers": session.fit.unused_answers(),
        "unsearched": _unsearched(session),
        "new_search": prefixed(f"/collections/{session.collection_id}/search")
        + as_query(session.settings.filters),
        **qualities_for(session),
    }
    if view.mode == "results":
        return values
    return values | {
        "questions": (questions := _questions(session, view, keep)),
        "cells": grid.laid_out(questions),
        "suggestions": suggestions(session, ON_A_PAGE),
        "check": MatchCheck(session).report(),
        "settling": settling(session),
    }


def _unsearched(session: Session) -> int:
    """How many pictures a scan has found and not read yet."""
    is_indexing = session.collection.state in UNFINISHED
    return images.count_waiting(session.snapshot.db, session.collection_id) if is_indexing else 0


def tiles(session: Session, view: Tabs, limit: int, offset: int) -> dict[str, Any]:
    if view.show == "answers":
        answered = list(reversed(session.answers_by_image))
        ids = answered[offset:][:limit]
        results = Results(session.fit, len(answered), ids, [0] * len(ids), [1] * len(ids))
    else:
        wanted = View(hide_answered=view.show == "unanswered")
        results = listed(session.fit, wanted, limit, offset)
    return {"session": session, "view": view, "results": results, "end": offset + len(results.ids)}


def qualities_for(session: Session) -> dict[str, Any]:
    """All that the session could be sorted or constrained by."""
    has_measures = not session.collection.imported
    return {
        "scales": titles_of(session.snapshot, session.collection_id, Attribute.kind),
        "measures": plain_measures.WORDS if has_measures else {},
        "measure_sorts": DATE_SORTS | plain_measures.SORTS if has_measures else {},
    }


def next_questions(session: Session) -> list[Image]:
    return session.images(second_looks.doubted(session)) + session.batch()


def _questions(session: Session, view: Tabs, keep: Sequence[int]) -> list[Image]:
    size = session.settings.batch_size
    if view.mode == "check":  # An undone check's questions must not stay on the screen.
        drawn = {image.id: image for image in MatchCheck(session).questions()}
        return _apart(session, [drawn[id] for id in (*keep, *drawn) if id in drawn])[:size]
    again = second_looks.doubted(session, shown=keep)
    askable = session.askable({(id, id) for id in keep if id not in session.votes or id in again})
    questions = _apart(session, session.images([id for id in keep if (id, id) in askable]))
    if len(questions) < size:
        questions = _apart(session, questions + next_questions(session))
    return questions[:size]


def _apart(session: Session, wanted: Sequence[Image]) -> list[Image]:
    """Without those that an earlier one stands for, as its copy or as a file of its tile."""
    found, rows, covered = [], set[int | None](), set[int]()
    for image in wanted:
        if image.row not in rows and image.id not in covered:
            found.append(image)
            rows.add(image.row)
            covered.update(session.question_of(image.id))
    return found
