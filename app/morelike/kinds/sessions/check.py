"""Checking the matches: a sample from both sides of the cut-off."""

from dataclasses import asdict

import numpy as np
from pydantic import Field

from morelike.errors import Conflict
from morelike.kinds.sessions.schemas import Sample
from morelike.kinds.sessions.session import UNKNOWN_MATCHES, Session
from morelike.learning.relevance import sampling_check
from morelike.teaching.checks import Check, Interval, Report
from morelike.teaching.ranking import OPEN


class MatchReport(Report):
    matches: int = Field(description="How many there were when the check began")
    precision: Interval | None = Field(description="The share of those matches that is relevant")
    misses: Interval | None = Field(description="How many relevant pictures lay below the line")


class MatchCheck(Check[Session]):
    reply = MatchReport

    def draw(self, size: int) -> Sample:
        search = self.subject.fit.exactly()
        if search.catalog is None or (matching := search.ranking.matching) is None:
            raise Conflict(UNKNOWN_MATCHES)
        ranking, matches = search.ranking, int((matching & ~search.follows).sum())
        above, below = (
            search.ids_at(ranking.first(among=side & (search.groups == OPEN) & ~search.follows))
            for side in (matching, ~matching)
        )
        random = np.random.default_rng([self.subject.settings.seed, len(search.votes)])
        depths = sampling_check.draw_below(len(below), matches, size // 2, random)
        depths = depths[self.once_each(below[depths])]
        drawn = above[sampling_check.draw_above(len(above), size - size // 2, random)]
        return Sample(
            matches=matches,
            open_above=len(above),
            open_below=len(below),
            above=drawn[self.once_each(drawn)].tolist(),
            below=below[depths].tolist(),
            depths=depths.tolist(),
        )

    def drawn(self, sample: Sample) -> list[int]:
        """Shuffled, so that the user cannot tell the sides apart."""
        return np.random.default_rng(0).permutation(sample.above + sample.below).tolist()

    def figures(self, sample: Sample) -> dict[str, object]:
        votes = self.subject.votes
        above, below = (
            np.array([votes.get(id) or 0 for id in ids]) for ids in (sample.above, sample.below)
        )
        precision = misses = None
        if sample.matches and (above.any() or not sample.above):
            hits = above[above != 0] > 0
            precision = asdict(sampling_check.precision(sample.matches, sample.open_above, hits))
        if below.any() or not sample.below:
            depths, hits = np.array(sample.depths, int)[below != 0], below[below != 0] > 0
            misses = asdict(sampling_check.misses(sample.matches, sample.open_below, depths, hits))
        return {"matches": sample.matches, "precision": precision, "misses": misses}
