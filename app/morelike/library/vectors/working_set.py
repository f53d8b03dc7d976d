"""A large collection is scored on a working set only: a random sample, and the promising cells.

After Coleman et al., "Similarity search for efficient active learning and search of rare
concepts", 2022. The sample covers concepts that span many cells, and lets counts be estimated.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from morelike.learning.geometry.space import Block, Space
from morelike.learning.geometry.structure import Cells, Points
from morelike.library.vectors.catalog import NO_ROW, Catalog, Ids

EXACT_UP_TO = 120_000  # Rows.
HEAD = 1000  # Pages past this many results score every row.
CELLS = 32
HOME_CELLS = 12
SCORED_WHOLE = 25_000  # If a filter leaves at most this many images, all of them are scored.
_ROWS_A_BLOCK = 256


def narrow(
    catalog: Catalog, needed: Ids, wanted: Ids, score: Callable[[Catalog], np.ndarray]
) -> Catalog:
    """The catalog itself if it is small, else a working set that holds the `needed` images.

    The set has the cells of the last `wanted` images, and the cells whose centres `score` best.
    """
    cells = catalog.space.structure.cells
    if cells is None or len(catalog.space.live) <= EXACT_UP_TO:
        return catalog
    rows = catalog.rows_of(needed)
    rows = np.array(list(dict.fromkeys(rows[rows != NO_ROW].tolist())), int)
    if len(catalog.listed) <= SCORED_WHOLE:
        return _working_set(
            catalog, cells, [], np.concatenate([catalog.live_rows, rows]), exact=True
        )

    centres = Block.of("centres", cells.centres)
    probe = catalog.space.cached(
        ("probe", hash(rows.tobytes())), lambda: _gather(catalog, [centres], [], rows)
    )
    best = np.argsort(-score(probe)[: centres.size], kind="stable")[:CELLS].tolist()
    wanted_rows = catalog.rows_of(wanted)[::-1]
    homes = cells.homes[wanted_rows[(wanted_rows != NO_ROW) & (wanted_rows < len(cells.homes))]]
    chosen = list(dict.fromkeys([*list(dict.fromkeys(homes.tolist()))[:HOME_CELLS], *best]))
    return _working_set(catalog, cells, sorted(chosen[:CELLS]), rows, exact=False)


def after_head(head: np.ndarray, exact: np.ndarray) -> np.ndarray:
    """Return indices into `exact` that put the ids in `head`, which were already shown, first."""
    order = np.argsort(exact)
    shown = order[np.searchsorted(exact, head, sorter=order)]
    return np.concatenate([shown, np.delete(np.arange(len(exact)), shown)])


def _working_set(
    catalog: Catalog, cells: Cells, chosen: list[int], rows: np.ndarray, *, exact: bool
) -> Catalog:
    def gather() -> Catalog:
        whole, points = catalog.space, catalog.space.structure.points
        spans = [cells.sample, *map(cells.span, chosen)]
        blocks = [Block.of(("span", span.start, span.stop), points[span]) for span in spans]
        newer = [] if exact else whole.blocks[1:]
        spans.append(slice(len(points), len(points) + sum(block.size for block in newer)))
        part = _gather(catalog, [*blocks, *newer], spans, rows)
        if exact:
            return part
        # A sampled picture represents unsampled ones, unless its cell is chosen or it is in `rows`.
        weights, sampled = np.ones(len(part.ids)), np.flatnonzero(part.rows < cells.sample.stop)
        represents = ~np.isin(cells.homes[part.rows[sampled]], chosen)
        represents &= ~np.isin(part.rows[sampled], rows)
        weights[sampled[represents]] = len(cells.homes) / cells.sample.stop
        return replace(part, weights=weights)

    key = ("part", catalog.key, tuple(chosen), hash(rows.tobytes()))
    return catalog.space.cached(key, gather)


def _gather(
    catalog: Catalog, blocks: Sequence[Block], spans: Sequence[slice], rows: np.ndarray
) -> Catalog:
    """Build a catalog from `blocks`, which hold the full catalog's `spans`, and from `rows`."""
    whole, blocks = catalog.space, list(blocks)
    positions, local, start = [], [], 0
    for span in spans:
        positions.append(found := catalog.positions_in(span.start, span.stop))
        local.append(catalog.rows[found] - span.start + start)
        start += span.stop - span.start
    found, which = catalog.positions_of_rows(rows)
    positions.append(found)
    local.append(sum(block.size for block in blocks) + which)
    for first in range(0, len(rows), _ROWS_A_BLOCK):
        some = rows[first : first + _ROWS_A_BLOCK]
        # A guest's row changes as the collection grows, so the space's length is in the key.
        key = ("rows", hash(some.tobytes()), len(whole))
        blocks.append(Block(key, len(some), partial(_read_rows, whole, some)))

    at, first_seen = np.unique(np.concatenate(positions), return_index=True)
    new_rows, present = np.concatenate(local)[first_seen], catalog.present[at]
    live = np.flatnonzero(np.bincount(new_rows[present], minlength=1))
    space = Space(whole.structure, blocks, live, whole.cache, whole.typical if spans else live)
    ids, file_rows, companions = catalog.ids[at], catalog.file_rows[at], catalog.companion_of[at]
    return Catalog(ids, new_rows, file_rows, present, companions, catalog.twins[at], space)


def _read_rows(space: Space, rows: np.ndarray, which: slice | np.ndarray) -> Points:
    return space.rows(rows[which]).points
