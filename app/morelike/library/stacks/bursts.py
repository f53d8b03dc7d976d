"""Finds the frames that one camera took of one scene, moments apart.

Likeness alone cannot find them, since a soft or dark frame is far from its neighbours. Time alone
cannot either, since one scene may follow another within a second. docs/benchmarks.md has the rates.
"""

import numpy as np

from morelike.learning.geometry.sorting import first_of_each
from morelike.learning.geometry.structure import in_chunks
from morelike.library.stacks import exposures
from morelike.library.tables import Collection, Image, listed_images
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.media import perceptual_hash
from morelike.storage.database import Transaction

_LONGEST_GAP = 3  # Seconds.
_FRAMES_AHEAD = 4  # So that a few bad frames do not break a burst.
_MOST_A_SECOND = 60  # More pictures with one time come from a clock that stands still.
# These are cosines, of the centred vectors and of the layouts. Frames are joined if the two reach
# their usual values on average, or if either is so high that it decides alone.
_USUAL_LIKENESS, _USUAL_LAYOUT = 0.45, 0.65
_SURE_LIKENESS, _SURE_LAYOUT = 0.7, 0.95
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
) -> np.ndarray:
    """(n, 2): the rows of each two frames that follow each other in a burst."""
    positions, cameras, seconds = _in_order_of_time(db, collection.id, catalog)
    has_likeness = collection.encoder not in _MISLEADING
    has_likeness &= len(catalog.live_rows) >= _FEWEST_FOR_A_MEAN

    def are_alike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        likeness = np.full(len(one), _USUAL_LIKENESS)
        if has_likeness:
            ends = (catalog.space.rows(catalog.rows[at]).points.unit for at in (one, other))
            likeness = np.einsum("nd,nd->n", *ends)
        layout, is_known = _layouts_alike(*(records[catalog.file_rows[at]] for at in (one, other)))
        layout = np.where(is_known, layout, _USUAL_LAYOUT)
        is_sure = (likeness >= _SURE_LIKENESS) | (layout >= _SURE_LAYOUT)
        is_usual = likeness + layout >= _USUAL_LIKENESS + _USUAL_LAYOUT
        return is_sure | is_usual & (is_known | has_likeness)

    joins_next = np.zeros(len(positions), bool)
    for step in range(1, _FRAMES_AHEAD + 1):
        is_soon = seconds[step:] - seconds[:-step] <= _LONGEST_GAP
        starts = np.flatnonzero(is_soon & (cameras[step:] == cameras[:-step]))
        starts = starts[~joins_next[starts[:, None] + np.arange(step)].all(axis=1)]
        for some in filter(len, in_chunks(starts)):
            joined = some[are_alike(positions[some], positions[some + step])]
            joins_next[joined[:, None] + np.arange(step)] = True  # With the frames between them.
    joined = np.flatnonzero(joins_next)
    return catalog.rows[positions[np.column_stack([joined, joined + 1])]]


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
