"""Measures a search's advice to stop, and whether the intervals of its check hold the truth."""

from dataclasses import dataclass

import numpy as np

from morelike.kinds.sessions.check import MatchCheck
from morelike.kinds.sessions.session import Session, label
from morelike.kinds.sessions.when_to_stop import FEWEST_ANSWERS, settling

_MORE_ANSWERS = 50  # What stopping is measured against, and when the check is made.
LEAST_ANSWERS = FEWEST_ANSWERS + _MORE_ANSWERS
STOPPING_MEASURES = (
    "stopped",
    "stopped after",
    "cost of stopping",
    "precision held",
    "misses held",
)


@dataclass
class Stopping:
    stopped_at: int | None = None
    checked: dict[str, float] | None = None

    def look(self, session: Session, given: int, wanted: np.ndarray) -> None:
        if self.stopped_at is None and settling(session).settled:
            self.stopped_at = given
        if self.checked is None and given >= _MORE_ANSWERS:
            self.checked = _check(session, wanted)

    def figures(self, checkpoints: list[int], precisions: list[float]) -> dict[str, float]:
        """A stop counts only if there are enough answers after it to tell its cost."""
        found, at = {"stopped": 0.0}, self.stopped_at
        if at is not None and at + _MORE_ANSWERS <= checkpoints[-1]:
            then, later = np.interp([at, at + _MORE_ANSWERS], checkpoints, precisions)
            found = {"stopped": 1.0, "stopped after": at, "cost of stopping": later - then}
        return found | (self.checked or {})


def _check(session: Session, wanted: np.ndarray) -> dict[str, float]:
    """The check's answers are not stored."""
    search = session.fit.exactly()
    if (matching := search.ranking.matching) is None:
        return {}
    MatchCheck(session).begin()
    with session.afresh() as begun:
        answers = [label(image.id, image.id in wanted) for image in MatchCheck(begun).questions()]
        report = MatchCheck(begun.supposing(answers)).report()
    if not answers:
        return {}
    hits = np.isin(search.ids_at(np.arange(len(matching))), wanted)
    assert report is not None and report.precision and report.misses
    precision, misses = hits[matching].mean(), hits[~matching].sum()
    return {
        "precision held": report.precision.low <= precision <= report.precision.high,
        "misses held": report.misses.low <= misses <= report.misses.high,
    }
