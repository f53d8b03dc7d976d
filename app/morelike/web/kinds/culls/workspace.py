"""What the page of a cull shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, Literal

import numpy as np

from morelike.kinds.culls.cull import LISTS, Cull
from morelike.kinds.culls.culling import Judged
from morelike.library import shots
from morelike.library.tables import Image
from morelike.teaching.listing import View, listed
from morelike.teaching.subject import subjects_in
from morelike.web.pages.workspace import THE_TOP, Address, InSight, Methods, common_values
from morelike.web.schemas import Id

METHODS: Methods = {"fewest": ("Fewest answers", "auto", "auto")}
_AHEAD = 2


@dataclass(frozen=True)
class Tabs(Address):
    stack: Id | None = None  # Any picture of the one to show. By default, the least certain.
    show: Literal["keepers", "spare", "rejects", "rest"] = "keepers"


@dataclass(frozen=True)
class Frame:
    image: Image
    judged: Judged
    settings: Sequence[str] = ()
    beside: str = ""  # What its other file is, if it has one.


@dataclass(frozen=True)
class Card:
    number: int
    frames: Sequence[Frame]  # In the order in which they were taken.
    role: Literal["previous", "current", "ahead"]

    @property
    def best(self) -> Frame:
        return max(self.frames, key=lambda f: (f.judged.verdict == "keep", f.judged.score))

    @property
    def is_upright(self) -> bool:
        return (self.best.image.height or 0) > (self.best.image.width or 0)


def workspace(
    cull: Cull, view: Tabs, keep: Sequence[int] = (), in_sight: InSight = THE_TOP
) -> dict[str, Any]:
    fit, keepers = cull.fit, cull.part("keepers").address
    numbers, is_open, is_single = fit.queue
    others = subjects_in(cull.snapshot, cull.collection_id)
    return {
        **common_values(cull, METHODS),
        **in_sight.of(partial(tiles, cull, view)),
        "cards": _cards(cull, next(iter(keep), view.stack)),
        "tally": fit.tally(),
        "first": next(iter(numbers[~is_single].tolist()), None),
        "singles": numbers[is_open & is_single].tolist(),
        "keepers": keepers,
        "scales": [
            s for s in others if s.kind == "attribute" and s.settings.filters.among == keepers
        ],
    }


def tiles(cull: Cull, view: Tabs, limit: int, offset: int) -> dict[str, Any]:
    fit = cull.fit.part(*LISTS[view.show])
    if cull.is_of_copies and (table := fit.table):  # Most pictures have no copy.
        fit = fit.only(table.frames.ids[table.frames.sizes > 1])
    results = listed(fit, View(), limit, offset)
    items = [*map(Frame, cull.images(results.ids), cull.fit.judged(results.ids))]
    values = {"cull": cull, "view": view, "items": items}
    return values | {"total": results.total, "end": offset + len(items)}


def beside(cull: Cull, image_id: int, step: int) -> list[int]:
    """The stack that was taken just before that of the image (−1), or just after it (+1)."""
    if (table := cull.fit.table) is None or not (own := cull.fit.stack_of(image_id)):
        return []
    order = cull.snapshot.stacks(cull.collection).in_order_taken(table.frames.ids)[::step]
    is_own = np.isin(order, own)
    later = order[~is_own & (np.arange(len(order)) > is_own.argmax())]
    return cull.fit.stack_of(int(later[0])) if len(later) else []


def frames_of(cull: Cull, image_id: int) -> list[Frame]:
    found = cull.images(cull.fit.stack_of(image_id))
    found.sort(key=lambda image: (image.taken_at or datetime.max, image.path))
    ids, catalog = [image.id for image in found], cull.catalog
    records = shots.of_images(cull.snapshot.library, cull.collection, found)
    others = catalog.ids[np.isin(catalog.companion_of, ids) & catalog.present] if catalog else []
    beside = {
        i.companion_of: "clip" if i.duration else "RAW" for i in cull.images([*map(int, others)])
    }
    settings = map(shots.settings_in_words, records)
    return [*map(Frame, found, cull.fit.judged(ids), settings, (beside.get(id, "") for id in ids))]


def _cards(cull: Cull, wanted: int | None) -> list[Card]:
    """The stack to show, the one before it, and the next few that await an answer."""
    numbers, is_open, is_single = cull.fit.queue
    current = next(iter(cull.fit.stack_of(wanted) if wanted else ()), None)
    at = np.flatnonzero(numbers == current)[:1]
    # Lone keepers are asked about only once the user has turned to them.
    waiting = np.flatnonzero(
        is_open & (~is_single | (is_single[at].any() and is_open[~is_single].sum() == 0))
    )
    waiting = np.roll(waiting, -int(np.searchsorted(waiting, at[0] if len(at) else 0)))
    ahead = [number for number in numbers[waiting[: _AHEAD + 1]].tolist() if number != current]
    if current is None and ahead:
        return _cards(cull, ahead[0])
    roles: list[tuple[int, Any]] = [(n, "previous") for n in numbers[at[at > 0] - 1].tolist()]
    roles += [(current, "current")] if current else []
    roles += [(number, "ahead") for number in ahead[:_AHEAD]]
    # With few stacks left, the one before may also be among those ahead.
    return [Card(n, frames_of(cull, n), role) for n, role in dict(roles).items()]
