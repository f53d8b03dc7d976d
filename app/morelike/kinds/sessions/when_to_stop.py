"""When to stop: little doubt remains, or further answers have stopped changing the matches."""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel, Field

from morelike.kinds.sessions.arrivals import OVER
from morelike.kinds.sessions.search import Search
from morelike.kinds.sessions.session import Session
from morelike.learning.relevance.expected_errors import expected_errors
from morelike.learning.relevance.gaussian_process import Posterior
from morelike.library.tables import UNFINISHED
from morelike.teaching.ranking import OPEN

FEWEST_ANSWERS = 10
_SETTLED_DOUBT = 0.15
_FEWEST_FOR_A_LULL = 40
# A search that has found next to nothing looks quiet and sure too, so it needs more answers.
_FEW_RELEVANT, _FEWEST_WITH_FEW = 5, 100
_SETTLED_CHANGE = 0.08
_MANY_ANSWERS = 200


class Settling(BaseModel):
    change: float | None = Field(
        description=f"The share of the matches that came or went with the last {OVER} answers"
    )
    settled: bool = Field(description="Never while the collection is being indexed")
    doubt: float | None = Field(
        None,
        description="How many pictures could still change sides, divided by the number of "
        f"matches. At {_SETTLED_DOUBT} or less, the search has settled. Only auto has it",
    )
    newcomers: int = Field(
        0,
        description="How many pictures have arrived near the cut-off and have no answer. With "
        "any, the search has not settled",
    )


def settling(session: Session) -> Settling:
    search, newcomers = session.fit, len(session.newcomers)
    answers = [(id, vote) for id, vote in search.votes.items() if vote is not None]
    if search.catalog is None or len(answers) < FEWEST_ANSWERS:
        return Settling(change=None, settled=False, doubt=None, newcomers=newcomers)
    doubt, change = _doubt(search), _change(search, answers)
    is_sure = doubt is not None and doubt <= _SETTLED_DOUBT
    is_quiet = change is not None and change <= _SETTLED_CHANGE
    is_over = is_sure or (is_quiet and len(answers) >= _FEWEST_FOR_A_LULL)
    is_early = len(search.wanted_ids) < _FEW_RELEVANT and len(answers) < _FEWEST_WITH_FEW
    is_indexed = search.collection.state not in UNFINISHED
    settled = is_over and is_indexed and not is_early and not newcomers
    return Settling(change=change, settled=settled, doubt=doubt, newcomers=newcomers)


def _doubt(search: Search) -> float | None:
    catalog, model = search.catalog, search.model
    if catalog is None or not isinstance(model, Posterior) or not model.has_boundary:
        return None
    rows, is_open = search.best_rows[search.listed_rows], search.groups == OPEN
    weights = np.ones(len(rows)) if catalog.weights is None else catalog.weights[catalog.listed]
    matches = weights[np.where(is_open, model.scores[rows] > 0, search.groups < OPEN)].sum()
    if matches == 0:
        return None
    space = search.frames.space
    return expected_errors(space, model, rows[is_open], weights[is_open]) / float(matches)


def _change(search: Search, answers: list[tuple[int, float]]) -> float | None:
    if len(answers) <= OVER or (now := search.ranking.matching) is None:
        return None
    # A long search looks back to fixed points, whose fits then serve for many steps.
    stride = 1 if len(answers) <= _MANY_ANSWERS else OVER // 2
    changes = []
    for back in (OVER, OVER // 2):
        votes = dict[int, float | None](answers[: (len(answers) - back) // stride * stride])
        if (then := replace(search.on(search.catalog), votes=votes).ranking.matching) is None:
            return None
        changes.append((now ^ then).sum() / max((now | then).sum(), 1))
    return float(max(changes))
