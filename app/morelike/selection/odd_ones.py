"""Browsing with the odd ones out first: the one order that needs the pictures' vectors."""

from typing import Literal

import numpy as np

from morelike.learning.geometry.outliers import oddness
from morelike.library import browsing
from morelike.library.filters import Filters
from morelike.library.library import Library
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import NO_ROW
from morelike.storage.database import Transaction, fetch

Sort = Literal[browsing.Sort, "odd"]


def ranked(
    library: Library, db: Transaction, collection_id: int, filters: Filters
) -> tuple[list[int], list[float]]:
    """The images that meet the filters, the least like the others first, and how odd each is."""
    catalog = library.catalog(db, fetch(db, Collection, collection_id))
    ids = np.array(browsing.ordered_ids(db, collection_id, filters, "added"), int)
    if catalog is None or len(ids := ids[catalog.positions(ids) != NO_ROW]) == 0:
        return [], []
    # A RAW file counts as its JPEG, or each would make the other look less odd than it is.
    jpegs = catalog.companion_of[catalog.positions(ids)]
    is_companion = np.isin(jpegs, ids)
    tiles = np.where(is_companion, jpegs, ids)
    rows, which = np.unique(catalog.rows_of(tiles), return_inverse=True)
    space = catalog.space
    scores = space.cached(("oddness", hash(rows.tobytes())), lambda: oddness(space, rows))[which]
    order = np.lexsort([is_companion, tiles, -scores])
    return ids[order].tolist(), scores[order].tolist()


def ordered_ids(
    library: Library, db: Transaction, collection_id: int, filters: Filters, sort: Sort
) -> list[int]:
    """As `browsing.ordered_ids`, which knows every other order."""
    if sort == "odd":
        return ranked(library, db, collection_id, filters)[0]
    return browsing.ordered_ids(db, collection_id, filters, sort)
