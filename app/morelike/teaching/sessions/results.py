"""A search's results as a list: sorted, folded into tiles, counted, and cut into pages."""

from dataclasses import dataclass, replace

import numpy as np

from morelike.collections.tables import Image
from morelike.errors import Conflict
from morelike.index.working_set import HEAD, after_head
from morelike.teaching.sessions.labels import Verdict
from morelike.teaching.sessions.ranking import OPEN
from morelike.teaching.sessions.search import Search


@dataclass(frozen=True)
class Result:
    image: Image
    score: float
    label: Verdict | None
    in_query: bool
    files: int = 1  # In its tile.


@dataclass(frozen=True)
class Results:
    total: int
    items: list[Result]
    matches: int | None = None  # How many from the top of this list.
    matching_files: int | None = None  # What an export holds.
    total_files: int = 0
    exact: bool = True  # Else the counts are estimates.
    sorted_through: int = 0  # How many from the top are in an attribute's order.


@dataclass(frozen=True)
class Showing:
    """How the results are shown."""

    hide_answered: bool = False
    as_tiles: bool = False  # RAW files join their JPEGs, even if the session folds nothing.


_PLAIN = Showing()


def page(
    search: Search, limit: int, offset: int = 0, showing: Showing = _PLAIN, *, exact: bool = False
) -> Results:
    if search.catalog is None:
        return Results(0, [])
    # An attribute sorts all the matches, and a working set may not hold them all.
    if exact or search.session.sort_attribute_id:
        search = search.exactly()
    end, shown = offset + limit, _shown(search, showing)
    counts = _counts(search, shown)
    if search.is_exact or end <= min(HEAD, shown.sum()) or limit == 0:
        indices = ordered(search, end, shown)[offset:]
    else:
        head = search.ids_at(ordered(search, HEAD, shown))
        search = search.exactly()
        shown = _shown(search, showing)
        counts, order = _counts(search, shown), ordered(search, None, shown)
        head = head[np.isin(head, search.ids_at(order))]
        indices = order[after_head(head, search.ids_at(order))][offset:end]

    leaders, files = search.ranking.leaders, np.ones(len(indices), int)
    if leaders is not None and _folds(search, showing):
        files = np.bincount(leaders)[indices]
    pictures = search.images(search.ids_at(indices).tolist())
    items = [
        Result(image, score, search.label_of(image.id), image.id in search.session.image_ids, count)
        for image, score, count in zip(
            pictures, scores_at(search, indices), files.tolist(), strict=True
        )
    ]
    return replace(counts, items=items)


def ordered(search: Search, count: int | None, shown: np.ndarray | None = None) -> np.ndarray:
    """Indices of the search's ranking, after any sorting by an attribute."""
    catalog, ranking = search.catalog, search.ranking
    sorter = search.orders.get(search.session.sort_attribute_id or 0)
    if sorter is None or catalog is None:
        return ranking.first(count, shown)
    best = ranking.first(ranking.best)
    rest = np.ones(len(ranking.tiers), bool) if shown is None else shown.copy()
    best = best[rest[best]]
    rest[best] = False
    strengths = sorter.on(catalog).ranker().scores[catalog.rows[catalog.listed[best]]]
    keys = [-strengths if search.session.sort_descending else strengths]
    if ranking.matching is not None:
        keys.append(~ranking.matching[best])  # The line stays where it is.
    return np.concatenate([best[np.lexsort(keys)], ranking.first(count, rest)])[:count]


def files_through(search: Search, image_id: int) -> int:
    """How many files would match, if the line lay just after that image."""
    search = search.exactly()
    catalog = search.catalog
    at = (
        np.flatnonzero(catalog.mask_of([image_id])[catalog.listed]) if catalog else np.zeros(0, int)
    )
    if len(at) == 0:
        raise Conflict("That picture is not among the results any more. Reload the page.")
    tiers, merits = search.ranking.tiers, search.ranking.merits
    return int(((tiers < OPEN) | (tiers == OPEN) & (merits >= merits[at[0]])).sum())


def scores_at(search: Search, indices: np.ndarray) -> list[float]:
    assert search.catalog is not None
    return search.model.scores[search.catalog.rows[search.catalog.listed[indices]]].tolist()


def _folds(search: Search, showing: Showing) -> bool:
    return bool(search.session.fold or showing.as_tiles)


def _shown(search: Search, showing: Showing) -> np.ndarray:
    shown, leaders = (search.groups == OPEN) | (not showing.hide_answered), search.ranking.leaders
    if leaders is not None and _folds(search, showing):
        shown &= leaders == np.arange(len(leaders))
    return shown


def _counts(search: Search, shown: np.ndarray) -> Results:
    catalog, ranking = search.catalog, search.ranking
    assert catalog is not None and search.whole is not None
    files = len(search.whole.listed)
    found = Results(files - int((~shown).sum()), [], total_files=files, exact=search.is_exact)
    if search.session.sort_attribute_id:
        found = replace(found, sorted_through=int(shown[ranking.first(ranking.best)].sum()))
    if ranking.matching is None:
        return found
    matching = int(ranking.matching.sum())
    if catalog.weights is not None:
        matching = round(catalog.weights[catalog.listed][ranking.matching].sum())
        matching = min(matching if search.session.cutoff is None else search.session.cutoff, files)
    hidden = int((ranking.matching & ~shown).sum())
    return replace(found, matches=max(matching - hidden, 0), matching_files=matching)
