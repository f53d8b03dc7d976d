"""The best few of an order: the pinned pictures, then the strongest that were not thrown out."""

import numpy as np

from morelike.kinds.attributes.order import Order
from morelike.learning.geometry.sorting import first
from morelike.learning.ordering import variety as varying
from morelike.library.vectors.catalog import Catalog

CHANGES_OVER = 10  # Answers.
_DEEPEST = 5  # Times as many as are picked.


def picked(order: Order, count: int, variety: float, answers: int | None = None) -> list[int]:
    """The ids of up to `count` images, after all the answers or the first few.

    With any variety, no two that it chooses are near-duplicates, so there may be fewer.
    """
    catalog, whole, pinned = order.catalog, order.whole, _pinned(order)[:count]
    if catalog is None or whole is None or len(catalog.listed) == 0:
        return pinned
    scores, places = order.ranker(answers=answers).scores, count - len(pinned)
    at, held = _contenders(order, catalog), whole.positions(pinned)
    if not variety:
        return pinned + catalog.ids[at[first([-scores[catalog.rows[at]]], places)]].tolist()
    at = at[~np.isin(catalog.twins[at], whole.twins[held])]
    at = at[varying.shortlist(scores[catalog.rows[at]], catalog.twins[at], places)]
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
    rows = np.flatnonzero(np.bincount(catalog.rows[_contenders(order, catalog)]))
    pinned = _pinned(order)
    places = max(count - len(pinned), 1)
    if not (options.variety and order.exists):
        return rows, places
    # Variety passes over some of the strongest, so the picks reach further down the order.
    chosen = catalog.rows_of(picked(order, count, options.variety)[len(pinned) :])
    depth = int((order.scores[rows] >= order.scores[chosen].min(initial=np.inf)).sum())
    return rows, min(max(depth, places), _DEEPEST * places)


def changes(order: Order, count: int, now: list[int]) -> int | None:
    """How many of the picks the latest answers brought in. None while there are too few to tell."""
    earlier = len(order.judgements) - CHANGES_OVER if order.catalog else 0
    if earlier < 1 or not order.judgements[:earlier].has_order:
        return None
    return len(set(now) - set(picked(order, count, order.options.variety, earlier)))


def _pinned(order: Order) -> list[int]:
    """Those that are neither missing nor outside the list that is picked from."""
    if (whole := order.whole) is None:
        return []
    listed = set(whole.ids[whole.mask_of(order.options.pinned) & whole.present].tolist())
    return [id for id in order.options.pinned if id in listed]


def _contenders(order: Order, catalog: Catalog) -> np.ndarray:
    """The positions of the images that are still undecided. A JPEG stands for its RAW file."""
    decided = catalog.mask_of([*order.options.pinned, *order.options.thrown_out])
    raw = np.flatnonzero(catalog.companion_of)
    decided[raw] |= np.isin(catalog.companion_of[raw], catalog.ids[catalog.listed])
    return np.flatnonzero(catalog.present & ~decided)
