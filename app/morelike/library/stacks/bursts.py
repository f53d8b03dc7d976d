"""Finds the frames that one camera took of one scene, moments apart.

Likeness alone cannot find them, since a soft or dark frame is far from its neighbours. Time alone
cannot either, since one scene may follow another within a second. docs/benchmarks.md has the rates.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morelike.learning.geometry.sorting import first_of_each
from morelike.learning.geometry.structure import in_chunks
from morelike.library import images
from morelike.library.stacks import exposures
from morelike.library.tables import Collection, Image, listed_images
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.media import perceptual_hash
from morelike.storage.database import Transaction

_LONGEST_GAP = 3  # Seconds.
_FRAMES_AHEAD = 4  # So that a few bad frames do not break a burst.
_MOST_A_SECOND = 60  # More pictures with one time come from a clock that stands still.
_SMALLEST_PHOTOGRAPH = 160  # Pixels on the shorter side. Icons and digits line up by chance.
# Two frames' evidence is their alignment, plus this share of the cosine of their centred vectors.
_LIKENESS_SHARE, _USUAL_LIKENESS = 0.2, 0.5


class _Bar(NamedTuple):
    """What joins two frames. Either is enough."""

    evidence: float
    likeness: float  # A camera that follows its subject leaves nothing in line.


_SAME_SECOND, _SOON_AFTER, _NO_TIME = _Bar(0.52, 0.7), _Bar(0.68, 0.85), _Bar(0.8, np.inf)
_LEAST_LAYOUT = 0.6  # With no times, this quick test spares most pairs the alignment.
# Exposure and blur move these encoders' vectors further than another scene does.
_MISLEADING = ("classic", "gist", "pixels")
_TWINS_LAYOUT = 0.9  # To them, all dark frames are near-duplicates, so the layouts must agree too.
_FEWEST_FOR_A_MEAN = 20  # With fewer pictures, the collection's mean may be the burst's own.


def near_duplicates(collection: Collection, catalog: Catalog, records: np.ndarray) -> np.ndarray:
    """(n, 2): the row of each near-duplicate, and that of the first in its group."""
    at = np.flatnonzero((catalog.rows != catalog.twins) & (catalog.file_rows != NO_ROW))
    pairs = np.column_stack([catalog.rows[at], catalog.twins[at]])
    if collection.encoder not in _MISLEADING:
        return pairs
    file_rows = np.zeros(len(catalog.space), int)
    file_rows[catalog.rows] = catalog.file_rows
    layout, is_known = _layouts_alike(*records[file_rows[pairs.T]])
    return pairs[~is_known | (layout >= _TWINS_LAYOUT)]


def neighbours(
    db: Transaction, collection: Collection, catalog: Catalog, records: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Two arrays (n, 2): the ids of each two frames that follow each other in a burst.

    The first has those with a time of day. The second has the others, by the order of their paths.
    """
    has_likeness = collection.encoder not in _MISLEADING
    has_likeness &= len(catalog.live_rows) >= _FEWEST_FOR_A_MEAN

    def are_alike(one: np.ndarray, other: np.ndarray, bars: np.ndarray) -> np.ndarray:
        likeness = np.full(len(one), _USUAL_LIKENESS)
        if has_likeness:
            ends = (catalog.space.rows(catalog.rows[at]).points.unit for at in (one, other))
            likeness = np.einsum("nd,nd->n", *ends)
        signatures = (records["signature"][catalog.file_rows[at]] for at in (one, other))
        evidence = perceptual_hash.alignments(*signatures) + _LIKENESS_SHARE * likeness
        return (evidence >= bars[:, 0]) | (likeness >= bars[:, 1])

    def joined(line: np.ndarray, bars_of: Callable[[np.ndarray, int], np.ndarray]) -> np.ndarray:
        """`bars_of` gives NaN for a frame that is too far from the one so many steps later."""
        joins_next = np.zeros(len(line), bool)
        for step in range(1, _FRAMES_AHEAD + 1):
            starts = np.arange(len(line) - step)
            starts = starts[~joins_next[starts[:, None] + np.arange(step)].all(axis=1)]
            for some in filter(len, in_chunks(starts)):
                bars = bars_of(some, step)
                if len(some := some[is_near := ~np.isnan(bars[:, 0])]):
                    some = some[are_alike(line[some], line[some + step], bars[is_near])]
                    joins_next[some[:, None] + np.arange(step)] = True  # With the frames between.
        firsts = np.flatnonzero(joins_next)
        return catalog.ids[line[np.column_stack([firsts, firsts + 1])]]

    def by_time(starts: np.ndarray, step: int) -> np.ndarray:
        gaps = (seconds[starts + step] - seconds[starts])[:, None]
        is_near = (gaps <= _LONGEST_GAP) & (cameras[starts] == cameras[starts + step])[:, None]
        return np.where(is_near, np.where(gaps == 0, _SAME_SECOND, _SOON_AFTER), np.nan)

    def by_path(starts: np.ndarray, step: int) -> np.ndarray:
        ends = (records[catalog.file_rows[undated[at]]] for at in (starts, starts + step))
        is_near = (_layouts_alike(*ends)[0] >= _LEAST_LAYOUT) & (
            runs[starts] == runs[starts + step]
        )
        return np.where(is_near[:, None], _NO_TIME, np.nan)

    dated, cameras, seconds = _in_order_of_time(db, collection.id, catalog)
    undated, runs = _in_order_of_path(db, collection.id, catalog, dated)
    return joined(dated, by_time), joined(undated, by_path)


def _layouts_alike(some: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each two records: the cosine of their layouts, and whether both are known."""
    layouts = (perceptual_hash.layouts(each["signature"]) for each in (some, others))
    return np.einsum("nd,nd->n", *layouts), some["is_known"] & others["is_known"]


def _in_order_of_time(
    db: Transaction, collection_id: int, catalog: Catalog
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Camera by camera, each picture that has a time of day: its position, camera and second."""
    dated = listed_images(collection_id).where(exposures.IS_SHOWN, Image.taken_at.is_not(None))
    dated = dated.where(Image.duration.is_(None))  # A clip is never a frame of a burst.
    query = dated.with_only_columns(Image.id, Image.camera, Image.taken_at)
    found = db.connection().execute(query.order_by(Image.camera, Image.taken_at, Image.path)).all()
    positions = catalog.positions([each.id for each in found])
    cameras = np.unique([each.camera or "" for each in found], return_inverse=True)[1]
    seconds = np.array([each.taken_at for each in found], "datetime64[s]").astype(int)
    kept = first_of_each(catalog.rows[positions])  # One of each copy.
    moments = seconds[kept] * (cameras.max(initial=0) + 1) + cameras[kept]
    _, which, counts = np.unique(moments, return_inverse=True, return_counts=True)
    # A date with no time is stored as midnight.
    kept = kept[(counts[which] <= _MOST_A_SECOND) & (seconds[kept] % 86_400 != 0)]
    return positions[kept], cameras[kept], seconds[kept]


def _in_order_of_path(
    db: Transaction, collection_id: int, catalog: Catalog, dated: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The other photographs' positions, and a number that those of one folder and size share."""
    query = listed_images(collection_id).where(exposures.IS_SHOWN, Image.duration.is_(None))
    query = query.where(Image.width >= _SMALLEST_PHOTOGRAPH, Image.height >= _SMALLEST_PHOTOGRAPH)
    columns = query.with_only_columns(Image.id, Image.path, Image.width, Image.height)
    ids, paths, widths, heights = images.in_bulk(db, columns)
    positions = catalog.positions(ids)
    at = np.flatnonzero(~np.isin(catalog.rows[positions], catalog.rows[dated])).tolist()
    at.sort(key=lambda each: (paths[each].rpartition("/")[0], len(paths[each]), paths[each]))
    kinds = [hash((paths[each].rpartition("/")[0], widths[each], heights[each])) for each in at]
    return positions[at], np.array(kinds, int)
