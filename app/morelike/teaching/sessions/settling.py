"""Whether further answers have stopped changing a search's matches."""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel, Field

from morelike.collections.tables import UNFINISHED
from morelike.teaching.sessions.search import Search

# Answers. Over fewer, a lull passes for the end while a whole group of matches is still unfound.
OVER = 30
FEWEST_ANSWERS = 40
_SETTLED_CHANGE = 0.08
_MANY_ANSWERS = 200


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

    now = search.ranking.matching
    # A long search looks back to fixed points, whose fits then serve for many steps.
    stride = 1 if len(answers) <= _MANY_ANSWERS else OVER // 2
    counts = [(len(answers) - back) // stride * stride for back in (OVER, OVER // 2)]
    earlier = [*map(matches_after, counts)]
    changes = [
        (now ^ then).sum() / max((now | then).sum(), 1)
        for then in earlier
        if now is not None and then is not None
    ]
    if len(changes) < len(earlier):
        return Settling(change=None, settled=False)
    change = float(max(changes))
    quiet = len(answers) >= FEWEST_ANSWERS and change <= _SETTLED_CHANGE
    return Settling(change=change, settled=quiet and search.collection.state not in UNFINISHED)
