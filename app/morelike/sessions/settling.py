"""Whether further answers have stopped changing a search's matches."""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel, Field

from morelike.library.tables import UNFINISHED
from morelike.sessions.search import Search

OVER = 10  # Answers.
_FEWEST_ANSWERS = 30
_SETTLED_CHANGE = 0.05


class Settling(BaseModel):
    change: float | None = Field(
        description=f"The share of the matches that came or went with the last {OVER} answers"
    )
    settled: bool = Field(description="Never while the collection is being indexed")


def settling(search: Search) -> Settling:
    answers = [(id, vote) for id, vote in search.votes.items() if vote is not None]
    if search.catalog is None or len(answers) <= OVER:
        return Settling(change=None, settled=False)

    def matches_after(count: int) -> np.ndarray | None:
        return replace(search.on(search.catalog), votes=dict(answers[:count])).ranking.matching

    now, before = search.ranking.matching, matches_after(len(answers) - OVER)
    if now is None or before is None:
        return Settling(change=None, settled=False)
    change = float((now ^ before).sum() / max((now | before).sum(), 1))
    quiet = len(answers) >= _FEWEST_ANSWERS and change <= _SETTLED_CHANGE
    return Settling(change=change, settled=quiet and search.collection.state not in UNFINISHED)
