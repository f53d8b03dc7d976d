"""Checking the result: a sample from both sides of the line, and what its answers say.

The answers are ordinary labels, so they teach too. The sample is therefore stored, and the report
is about the matches as they stood when it was drawn.
"""

from dataclasses import asdict

import numpy as np
from pydantic import BaseModel, Field

from morelike.collections.tables import Image
from morelike.errors import Conflict
from morelike.index.library import Library
from morelike.learning.relevance import sampling_check
from morelike.storage.database import fetch
from morelike.teaching.sessions.ranking import OPEN
from morelike.teaching.sessions.search import Search, open_search
from morelike.teaching.sessions.tables import Session

EACH_SIDE = 20
UNKNOWN_MATCHES = (
    "It is not known yet which pictures match. Answer a few questions, with a yes and a no among "
    "them, or place the line yourself."
)


class _Sample(BaseModel):
    matches: int
    open_above: int
    open_below: int
    above: list[int]  # Image ids.
    below: list[int]
    depths: list[int]  # Of those below, among the unanswered.


class Interval(BaseModel):
    """`low` to `high` is a 90% interval."""

    low: float
    likely: float
    high: float


class Report(BaseModel):
    matches: int = Field(description="How many there were when the check began")
    asked: int
    answered: int
    precision: Interval | None = Field(description="The share of those matches that is relevant")
    misses: Interval | None = Field(description="How many relevant pictures lay below the line")


def begin(library: Library, session_id: int) -> None:
    """Replaces any earlier check."""
    search = open_search(library, session_id).exactly()
    if search.catalog is None or (matching := search.ranking.matching) is None:
        raise Conflict(UNKNOWN_MATCHES)
    ranking, matches = search.ranking, int(matching.sum())
    above, below = (
        search.ids_at(ranking.first(among=side & (search.groups == OPEN)))
        for side in (matching, ~matching)
    )
    random = np.random.default_rng([search.session.seed, len(search.votes)])
    depths = sampling_check.draw_below(len(below), matches, EACH_SIDE, random)
    sample = _Sample(
        matches=matches,
        open_above=len(above),
        open_below=len(below),
        above=above[sampling_check.draw_above(len(above), EACH_SIDE, random)].tolist(),
        below=below[depths].tolist(),
        depths=depths.tolist(),
    )
    with library.database.write() as db:
        fetch(db, Session, session_id).check = sample.model_dump()


def questions(search: Search) -> list[Image]:
    """Shuffled, so that the user cannot tell the sides apart."""
    if search.session.check is None:
        return []
    sample = _Sample(**search.session.check)
    ids = np.random.default_rng(0).permutation(sample.above + sample.below).tolist()
    return search.images([id for id in ids if id not in search.votes])


def report(search: Search) -> Report | None:
    if search.session.check is None:
        return None
    sample = _Sample(**search.session.check)
    above, below = (
        np.array([search.votes.get(id) or 0 for id in ids]) for ids in (sample.above, sample.below)
    )
    precision = misses = None
    if sample.matches and (above.any() or not sample.above):
        found = sampling_check.precision(sample.matches, sample.open_above, above[above != 0] > 0)
        precision = Interval(**asdict(found))
    if below.any() or not sample.below:
        depths = np.array(sample.depths, int)[below != 0]
        found = sampling_check.misses(
            sample.matches, sample.open_below, depths, below[below != 0] > 0
        )
        misses = Interval(**asdict(found))
    asked = sample.above + sample.below
    answered = sum(id in search.votes for id in asked)
    return Report(
        matches=sample.matches,
        asked=len(asked),
        answered=answered,
        precision=precision,
        misses=misses,
    )
