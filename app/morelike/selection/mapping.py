"""A list as a map, on which alike pictures lie together."""

from dataclasses import dataclass

import numpy as np

from morelike.library import maps
from morelike.library.vectors.catalog import NO_ROW
from morelike.selection.resolving import resolve
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection

_DIGITS = 5


@dataclass(frozen=True)
class Map:
    ids: list[int]  # One file of each picture, in the list's order.
    x: list[float]
    y: list[float]


def map_of(snapshot: Snapshot, selection: Selection) -> Map:
    """The first call for some pictures takes seconds. Those with no vector yet are left out."""
    collection = snapshot.collection(selection.collection_id)
    ids = np.array(resolve(snapshot, selection).shown_ids, int)
    if (catalog := snapshot.catalog(collection)) is None:
        return Map([], [], [])
    at = catalog.positions(ids)
    at = at[at != NO_ROW]
    places = maps.places_of(snapshot.library, collection, catalog.file_rows[at])
    x, y = places.astype(float).clip(0, 1).round(_DIGITS).T.tolist()
    return Map(catalog.ids[at].tolist(), x, y)
