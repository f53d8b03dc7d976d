"""Turns a fit and a view into a list of images. Pages, the API, counts and exports all read it."""

from dataclasses import dataclass, field, replace

import numpy as np

from morelike.lazy import lazy
from morelike.library.tables import Image
from morelike.library.vectors.working_set import HEAD, after_head
from morelike.teaching.fit import Fit
from morelike.teaching.ranking import NOT_RELEVANT, OPEN


@dataclass(frozen=True)
class View:
    matches_only: bool = False
    hide_answered: bool = False
    # Exports list every file. Other lists have tiles, in which a RAW file joins its JPEG.
    files: bool = False
    reverse: bool = False
    exact: bool = False  # Score every row, and do not estimate the counts from a working set.


@dataclass(frozen=True)
class Result:
    image: Image
    score: float
    label: str | None
    files: int  # How many share its tile.


@dataclass(frozen=True)
class Results:
    """A stretch of the list, with the counts of the whole list."""

    fit: Fit
    total: int = 0
    ids: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    files: list[int] = field(default_factory=list)
    tiles: list[int] = field(default_factory=list)  # The id of the file that is shown for each.
    matches: int | None = None  # How many from the top of this list match.
    matching_files: int | None = None
    total_files: int = 0
    sorted_through: int = 0  # How many from the top are in the sorter's order.

    @lazy
    def items(self) -> list[Result]:
        found = zip(self.fit.images(self.ids), self.scores, self.files, strict=True)
        return [Result(image, score, self.fit.label_of(image.id), n) for image, score, n in found]


def listed(fit: Fit, view: View, limit: int | None = None, offset: int = 0) -> Results:
    if fit.catalog is None:
        return Results(fit)
    # A working set holds only the top of the list, and may not hold all that a sorter sorts.
    if view.exact or view.reverse or fit.sorter or limit is None:
        fit = fit.exactly()
    end, shown = None if limit is None else offset + limit, _shown(fit, view)
    # Rejected pictures come after all others, those outside the working set included.
    head_size = min(HEAD, int((shown & (fit.groups != NOT_RELEVANT)).sum()))
    if view.reverse:
        indices = _ordered(fit, None, shown)[::-1]
    elif fit.is_exact or limit == 0 or (end or 0) <= head_size:
        indices = _ordered(fit, end, shown)
    else:
        # The first pages came from the working set, so they keep their pictures.
        head, fit = fit.ids_at(_ordered(fit, head_size, shown)), fit.exactly()
        order = _ordered(fit, None, shown := _shown(fit, view))
        ids = fit.ids_at(order)
        indices = order[after_head(head[np.isin(head, ids)], ids)]
    indices, leaders = indices[offset:end], _leaders(fit, view)
    return replace(
        _counted(fit, shown),
        ids=fit.ids_at(indices).tolist(),
        scores=fit.scores[fit.listed_rows[indices]].tolist(),
        files=[1] * len(indices) if leaders is None else np.bincount(leaders)[indices].tolist(),
        tiles=fit.ids_at(
            indices if fit.ranking.leaders is None else fit.ranking.leaders[indices]
        ).tolist(),
    )


def _leaders(fit: Fit, view: View) -> np.ndarray | None:
    """For each image, the one whose tile it shares. None if each has its own."""
    return None if view.files else fit.ranking.leaders


def _shown(fit: Fit, view: View) -> np.ndarray:
    shown = (fit.groups == OPEN) | (not view.hide_answered)
    if view.matches_only:
        shown &= False if fit.ranking.matching is None else fit.ranking.matching
    if (leaders := _leaders(fit, view)) is not None:
        shown &= leaders == np.arange(len(leaders))
    return shown


def _ordered(fit: Fit, count: int | None, shown: np.ndarray) -> np.ndarray:
    """Indices of the fit's ranking, with the best of them in the sorter's order."""
    ranking = fit.ranking
    if fit.sorter is None:
        return ranking.first(count, shown)
    best, rest = ranking.first(ranking.best), shown.copy()
    best = best[shown[best]]
    rest[best] = False
    strengths = fit.sorter.on(fit.catalog).scores[fit.listed_rows[best]]
    keys = [-strengths if fit.descending else strengths]
    if ranking.matching is not None:
        keys.append(~ranking.matching[best])  # The matches stay ahead of the others.
    return np.concatenate([best[np.lexsort(keys)], ranking.first(count, rest)])[:count]


def _counted(fit: Fit, shown: np.ndarray) -> Results:
    catalog, ranking = fit.catalog, fit.ranking
    assert catalog is not None and fit.whole is not None
    files = len(fit.whole.listed)
    found = Results(fit, files - int((~shown).sum()), total_files=files)
    if fit.sorter:
        found = replace(found, sorted_through=int(shown[ranking.first(ranking.best)].sum()))
    if ranking.matching is None:
        return found
    matching = int(ranking.matching.sum())
    if catalog.weights is not None:
        matching = round(catalog.weights[catalog.listed][ranking.matching].sum())
        matching = min(matching if fit.cutoff is None else fit.cutoff, files)
    hidden = int((ranking.matching & ~shown).sum())
    return replace(found, matches=max(matching - hidden, 0), matching_files=matching)
