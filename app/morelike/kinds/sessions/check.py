"""Checking the result: a sample from both sides of the line, and what its answers say.

The answers are ordinary labels, so they teach too. The sample is therefore stored, and the report
is about the matches as they stood when it was drawn.
"""

from dataclasses import asdict

import numpy as np
from pydantic import BaseModel, Field

from morelike.errors import Conflict
from morelike.kinds.sessions.schemas import Sample
from morelike.kinds.sessions.session import UNKNOWN_MATCHES, Session
from morelike.learning.relevance import sampling_check
from morelike.library.tables import Image
from morelike.teaching import editing
from morelike.teaching.interval import Interval
from morelike.teaching.ranking import OPEN

EACH_SIDE = 20


class Report(BaseModel):
    matches: int = Field(description="How many there were when the check began")
    asked: int
    answered: int
    precision: Interval | None = Field(description="The share of those matches that is relevant")
    misses: Interval | None = Field(description="How many relevant pictures lay below the line")


def begin(session: Session) -> None:
    """Replaces any earlier check."""
    search = session.fit.exactly()
    if search.catalog is None or (matching := search.ranking.matching) is None:
        raise Conflict(UNKNOWN_MATCHES)
    ranking, matches = search.ranking, int(matching.sum())
    above, below = (
        search.ids_at(ranking.first(among=side & (search.groups == OPEN)))
        for side in (matching, ~matching)
    )
    random = np.random.default_rng([session.settings.seed, len(search.votes)])
    depths = sampling_check.draw_below(len(below), matches, EACH_SIDE, random)
    sample = Sample(
        matches=matches,
        open_above=len(above),
        open_below=len(below),
        above=above[sampling_check.draw_above(len(above), EACH_SIDE, random)].tolist(),
        below=below[depths].tolist(),
        depths=depths.tolist(),
    )
    editing.change(session, {"check": sample})


def questions(session: Session) -> list[Image]:
    """Shuffled, so that the user cannot tell the sides apart."""
    if (sample := session.settings.check) is None:
        return []
    ids = np.random.default_rng(0).permutation(sample.above + sample.below).tolist()
    return session.images([id for id in ids if id not in session.votes])


def report(session: Session) -> Report | None:
    if (sample := session.settings.check) is None:
        return None
    above, below = (
        np.array([session.votes.get(id) or 0 for id in ids]) for ids in (sample.above, sample.below)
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
    answered = sum(id in session.votes for id in asked)
    return Report(
        matches=sample.matches,
        asked=len(asked),
        answered=answered,
        precision=precision,
        misses=misses,
    )
