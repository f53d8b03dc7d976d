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
# Each step runs these, and to build a query takes longer than to run it.
_OURS = sa.bindparam("collection", type_=sa.Integer)
_GONE = sa.select(Image.id, STAND_IN).where(Image.collection_id == _OURS, Image.missing)
_ALIKE = (
    sa.select(Image.id, _Copy.id)
    .join(_Copy, (_Copy.collection_id == _OURS) & (_Copy.fingerprint == Image.fingerprint))
    .where(_Copy.id != Image.id, Image.id.in_(sa.bindparam("ids", expanding=True)))
)


def stand_ins(db: Transaction, collection_id: int) -> dict[int, int]:
    """For each missing image whose very file is listed under another path, the id of that one.

    Nothing stored is changed, so the image takes its place again if its own file returns.
    """
    if (key := ("stand-ins", collection_id)) not in db.info:
        gone = db.connection().execute(_GONE, {"collection": collection_id})
        db.info[key] = {id: copy for id, copy in gone if copy}
    return db.info[key]


def with_stand_ins(db: Transaction, collection_id: int, ids: Ids) -> np.ndarray:
    ids = np.array(ids, np.int64)
    if known := stand_ins(db, collection_id):
        gone = np.isin(ids, [*known])
        ids[gone] = [known[id] for id in ids[gone].tolist()]
    return ids


def others_like(db: Transaction, collection_id: int, ids: Sequence[int]) -> dict[int, list[int]]:
    """For those of the images that have any, the other images with the same vector."""
    found = defaultdict(list)
    for part in in_parts(ids):
        for id, other in db.connection().execute(
            _ALIKE, {"collection": collection_id, "ids": part}
        ):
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
