"""Identical copies share their answers, and one takes the place of another whose file has gone."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import aliased

from morelike.library.tables import Image
from morelike.library.vectors.catalog import NO_ROW, Catalog, Ids
from morelike.storage.database import Transaction, in_parts

UNANSWERED = -1

_Copy = aliased(Image)
# For a query of missing images: the first listed one with the very same file, or null.
STAND_IN = (
    sa.select(sa.func.min(_Copy.id))
    .where(_Copy.collection_id == Image.collection_id, _Copy.content_hash == Image.content_hash)
    .where(~_Copy.missing, _Copy.row.is_not(None))
    .correlate(Image)
    .scalar_subquery()
)


def stand_ins(db: Transaction, collection_id: int) -> dict[int, int]:
    """For each missing image whose very file is listed under another path, the id of that one.

    Nothing stored is changed, so the image takes its place again if its own file returns.
    """
    if (key := ("stand-ins", collection_id)) not in db.info:
        gone = sa.select(Image.id, STAND_IN).where(
            Image.collection_id == collection_id, Image.missing
        )
        db.info[key] = {id: copy for id, copy in db.connection().execute(gone) if copy}
    return db.info[key]


def with_stand_ins(db: Transaction, collection_id: int, ids: Ids) -> np.ndarray:
    ids = np.array(ids, np.int64)
    if known := stand_ins(db, collection_id):
        gone = np.isin(ids, [*known])
        ids[gone] = [known[id] for id in ids[gone].tolist()]
    return ids


def others_like(db: Transaction, collection_id: int, ids: Sequence[int]) -> dict[int, list[int]]:
    """For those of the images that have any, the other images with the same vector."""
    is_copy = (_Copy.collection_id == collection_id) & (_Copy.fingerprint == Image.fingerprint)
    query = sa.select(Image.id, _Copy.id).join(_Copy, is_copy & (_Copy.id != Image.id))
    found = defaultdict(list)
    for part in in_parts(ids):
        for id, other in db.connection().execute(query.where(Image.id.in_(part))):
            found[id].append(other)
    return dict(found)


def whose_answer(catalog: Catalog, answered: Ids) -> np.ndarray:
    """For each image, the place in `answered` of the one whose answer holds for it, or UNANSWERED.

    That is itself, or else the last of its identical copies. Pages show and correct only the JPEG
    of an exposure, so its answer holds for the RAW file in any case.
    """
    positions = catalog.positions(answered)
    places = np.flatnonzero(positions != NO_ROW)
    by_row = np.full(len(catalog.space), UNANSWERED)
    by_row[catalog.rows[positions[places]]] = places
    found = by_row[catalog.rows]
    found[positions[places]] = places
    raws = np.flatnonzero(catalog.companion_of)
    jpegs = catalog.positions(catalog.companion_of[raws])
    follows = np.isin(jpegs, positions[places])
    found[raws[follows]] = found[jpegs[follows]]
    return found
