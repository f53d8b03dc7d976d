"""The best few of an order: the pinned pictures, then the strongest that were not thrown out."""

from collections.abc import Sequence

import numpy as np

from morelike.kinds.attributes.order import Order
from morelike.learning.geometry.sorting import first
from morelike.learning.ordering import variety as varying
from morelike.library.stacks import exposures
from morelike.library.vectors.catalog import Catalog

CHANGES_OVER = 10  # Answers.
_DEEPEST = 5  # Times as many as are picked.


def picked(order: Order, count: int, variety: float, answers: int | None = None) -> list[int]:
    """The ids of up to `count` images, after all the answers or the first few.

    With any variety, a burst gives one pick, so there may be fewer.
    """
    catalog, whole, pinned = order.catalog, order.whole, _pinned(order)[:count]
    if catalog is None or whole is None or len(catalog.listed) == 0:
        return pinned
    scores, places = order.ranker(answers=answers).scores, count - len(pinned)
    at, held = _contenders(order, catalog), whole.positions(pinned)
    if not variety:
        return pinned + catalog.ids[at[first([-scores[catalog.rows[at]]], places)]].tolist()
    bursts = order.stacks.bursts(catalog.ids[at])
    is_free = ~np.isin(bursts, order.stacks.bursts(pinned))
    at = at[is_free][varying.shortlist(scores[catalog.rows[at[is_free]]], bursts[is_free], places)]
    rows, spread = catalog.rows[at], max(scores[catalog.space.typical].std(), 1e-9)
    unit, taken = (
        catalog.space.rows(rows).points.unit,
        whole.space.rows(whole.rows[held]).points.unit,
    )
    chosen = varying.varied(scores[rows] / spread, unit, taken, places, variety)
    return pinned + catalog.ids[at[chosen]].tolist()


def contest(order: Order, count: int) -> tuple[np.ndarray, int]:
    """The rows that compete for a place, and how many from their top the questions must find."""
    catalog, options = order.catalog, order.options
    assert catalog is not None
    at, pinned = _contenders(order, catalog), _pinned(order)
    places = max(count - len(pinned), 1)
    if not (options.variety and order.exists):
        return np.unique(catalog.rows[at]), places
    # Only one frame of a burst can be picked, so only its best competes.
    at = at[np.argsort(-order.scores[catalog.rows[at]], kind="stable")]
    bursts, leaders = np.unique(order.stacks.bursts(catalog.ids[at]), return_index=True)
    rows = np.sort(catalog.rows[at[leaders[~np.isin(bursts, order.stacks.bursts(pinned))]]])
    # Variety passes over some of the strongest, so the picks reach further down the order.
    chosen = catalog.rows_of(picked(order, count, options.variety)[len(pinned) :])
    depth = int((order.scores[rows] >= order.scores[chosen].min(initial=np.inf)).sum())
    return rows, min(max(depth, places), _DEEPEST * places)


def changes(order: Order, count: int, now: list[int]) -> int | None:
    """How many of the picks the latest answers brought in. None while there are too few to tell.

    A frame that has taken the place of another of its burst is no news.
    """
    earlier = len(order.judgements) - CHANGES_OVER if order.catalog else 0
    if earlier < 1 or not order.judgements[:earlier].has_order:
        return None
    before = picked(order, count, order.options.variety, earlier)
    return int((~np.isin(order.stacks.bursts(now), order.stacks.bursts(before))).sum())


def bursts_of(order: Order, ids: Sequence[int]) -> dict[int, list[int]]:
    """For those of the pictures that share a burst with undecided ones: it, and then those."""
    if order.whole is None:
        return {}
    others = order.whole.ids[_contenders(order, order.whole)]
    bursts, own = order.stacks.bursts(others), order.stacks.bursts(ids)
    others, bursts = others[is_near := np.isin(bursts, own)], bursts[is_near]
    found = {
        id: others[(bursts == burst) & (others != id)].tolist()
        for id, burst in zip(ids, own, strict=True)
    }
    return {id: [id, *frames] for id, frames in found.items() if frames}


def _pinned(order: Order) -> list[int]:
    """Those that are neither missing nor outside the list that is picked from."""
    if (whole := order.whole) is None:
        return []
    listed = set(whole.ids[whole.mask_of(order.options.pinned) & whole.present].tolist())
    return [id for id in order.options.pinned if id in listed]


def _contenders(order: Order, catalog: Catalog) -> np.ndarray:
    """The positions of the pictures that are undecided. A verdict covers a picture's copies."""
    at = np.flatnonzero(catalog.present & ~exposures.follows(catalog))
    if not (decided := [*order.options.pinned, *order.options.thrown_out]):
        return at
    return at[~np.isin(order.stacks.copies(catalog.ids[at]), order.stacks.copies(decided))]
