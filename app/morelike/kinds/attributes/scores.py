"""Each picture's two scores with their intervals: one learned, and one from the votes alone."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from morelike.kinds.attributes import votes_alone
from morelike.kinds.attributes.order import Order
from morelike.kinds.attributes.votes_alone import Graph
from morelike.lazy import lazy
from morelike.learning.geometry.structure import sample_of
from morelike.learning.ordering.study import learned
from morelike.learning.ordering.study.standard_scores import Z_90, Z_95, Scores, standardised
from morelike.library import lookup
from morelike.teaching.listing import View, listed

By = Literal["learned", "votes"]
_MOST_FOR_THE_UNIT = 10_000  # Of more pictures than this, a sample sets the unit.
_SPREAD_FROM_A_HINT = 0.3  # Before any answer, a hint still puts the pictures in an order.


class Interval(IntEnum):
    """The chance that it holds the true score, in percent."""

    USUAL = 90
    WIDE = 95


class Estimate(BaseModel):
    score: float = Field(description="In standard deviations of the pictures' true scores")
    low: float = Field(description="With `high`, an interval: of 90%, unless another is asked for")
    high: float


@dataclass(frozen=True)
class Line:
    image_id: int
    rank: int
    learned: Estimate
    votes_only: Estimate | None
    comparisons: int
    apart_from_next: bool | None  # By the score that sorts the list. None if either lacks it.


class Summary(Graph):
    """Of all the pictures, whichever stretch of them is listed."""

    total: int
    votes: int = Field(description="The comparisons that count: neither skips nor those set aside")
    noise: float | None = Field(description="The judges', as the votes alone estimate it")


@dataclass(frozen=True)
class Table:
    """Each array has a line for each of n pictures."""

    summary: Summary
    image_ids: np.ndarray
    ranks: np.ndarray
    learned: np.ndarray  # (n, 3), an Estimate's figures
    votes_only: np.ndarray  # The same. They mean nothing for a picture with no comparisons.
    comparisons: np.ndarray
    apart_from_next: np.ndarray  # Of True, False and None.

    @lazy
    def lines(self) -> list[Line]:
        def estimate(figures: list[float]) -> Estimate:
            return Estimate(**dict(zip(Estimate.model_fields, figures, strict=True)))

        columns = (self.image_ids, self.ranks, self.learned, self.votes_only, self.comparisons)
        return [
            Line(id, rank, estimate(learnt), estimate(alone) if count else None, count, apart)
            for id, rank, learnt, alone, count, apart in zip(
                *(column.tolist() for column in columns), self.apart_from_next, strict=True
            )
        ]


def usual(order: Order) -> By:
    """The score that its page leads with."""
    return "votes" if order.options.study else "learned"


def table(
    order: Order,
    by: By = "learned",
    limit: int | None = None,
    offset: int = 0,
    interval: Interval = Interval.USUAL,
) -> Table:
    """A stretch of the pictures, strongest first. By "learned", that is the order's own ranking."""
    if order.whole is None:
        raise lookup.nothing_to_search(order.collection)
    order = order.exactly()
    everyone, model = sample_of(order.distinct_ids, _MOST_FOR_THE_UNIT), votes_alone.fitted(order)
    # One picture more is read, to tell whether the last is apart from it.
    total, ids = _stretch(order, by, None if limit is None else limit + 1, offset)
    counts, noise = order.votes.counts(ids), None
    figures, apart = np.zeros((2, len(ids), 3)), np.full(len(ids), None)
    if len(everyone):
        z = Z_90 if interval is Interval.USUAL else Z_95
        learnt = replace(_learned(order, everyone, ids), z=z)
        alone = replace(standardised(model, everyone, ids), z=z)
        figures = np.array([_figures(learnt), _figures(alone)])
        can_tell = (counts[:-1] > 0) & (counts[1:] > 0) | (by == "learned")
        apart[:-1][can_tell] = (learnt if by == "learned" else alone).apart[can_tell]
        noise = alone.noise if len(order.votes) else None
    graph = dict(votes_alone.graph(order))
    summary = Summary(**graph, total=total, votes=len(order.votes), noise=noise)
    columns = (ids, offset + 1 + np.arange(len(ids)), *figures, counts, apart)
    return Table(summary, *(column[:limit] for column in columns))


def _stretch(order: Order, by: By, limit: int | None, offset: int) -> tuple[int, np.ndarray]:
    if by == "learned":
        results = listed(order, View(), limit, offset)
        return results.total, np.array(results.ids, int)
    ids = np.array(listed(order, View()).ids, int)
    means, _ = votes_alone.fitted(order).marginals(ids)
    # Ids break ties, so that this order owes nothing to the learned one.
    return len(ids), ids[np.lexsort([ids, -means, order.votes.counts(ids) == 0])][offset:][:limit]


def _learned(order: Order, everyone: np.ndarray, ids: np.ndarray) -> Scores:
    """The scores are the ranking's, moved and stretched to the unit of the model of their errors.

    In a study that model makes the ranking too. Elsewhere the two differ a little, and the
    intervals widen by that difference.
    """
    assert order.catalog is not None
    all_rows, rows = order.catalog.rows_of(everyone), order.catalog.rows_of(ids)
    model = learned.fit(order.catalog.space, order.judgements, is_study=bool(order.options.study))
    scores = standardised(model, all_rows, rows)
    if not order.exists:
        return scores.around(np.zeros(len(rows)))
    spread, ranked = (
        max(scores.spread, _SPREAD_FROM_A_HINT * (order.hint is not None)),
        order.scores,
    )
    stretch = spread / max(ranked[all_rows].std(), 1e-6)
    return scores.around(stretch * (ranked[rows] - ranked[all_rows].mean()))


def _figures(scores: Scores) -> np.ndarray:
    return scores.means[:, None] + scores.half_widths[:, None] * [0, -1, 1]
