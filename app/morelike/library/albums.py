"""Albums: ordered lists of a collection's images. teaching/albums.py changes one.

An album holds ids, which outlast rescans, moves and a change of encoder. A member whose file has
gone keeps its place. An identical copy is listed there, if there is one, until the file returns.
A live album holds no ids, so ask `selection.resolving.members` what any album has.
"""

from collections.abc import Sequence

import numpy as np
import sqlalchemy as sa

from morelike.errors import UserError
from morelike.learning.geometry.sorting import first_of_each
from morelike.library import images, lookup
from morelike.library.stacks import identical
from morelike.library.tables import IS_UNLISTED, Album, Image
from morelike.names import checked_name, unused_name
from morelike.storage.database import LARGEST_ID, Transaction, stretch_of

Ids = Sequence[int] | np.ndarray


def recent(
    db: Transaction, collection_id: int | None, limit: int = LARGEST_ID, offset: int = 0
) -> tuple[int, Sequence[Album]]:
    """How many there are, and a stretch of them, the most recently changed first."""
    query = (
        sa.select(Album).where(~Album.removed).order_by(Album.updated_at.desc(), Album.id.desc())
    )
    if collection_id is not None:
        query = query.where(Album.collection_id == collection_id)
    return stretch_of(db, query, limit, offset)


def of_collection(db: Transaction, collection_id: int, album_id: int) -> Album:
    """An album that a request names besides the thing in its path."""
    album = db.get(Album, album_id)
    if album is None or album.removed or album.collection_id != collection_id:
        raise UserError(f"Collection {collection_id} has no album {album_id}. Use one of its own.")
    return album


def live(db: Transaction, collection_id: int | None = None) -> list[Album]:
    return [album for album in recent(db, collection_id)[1] if album.follows]


def stored_members(db: Transaction, album: Album) -> np.ndarray:
    ids = identical.with_stand_ins(db, album.collection_id, album.ids)
    return ids if np.array_equal(ids, album.ids) else each_once(ids)


def listed_ids(db: Transaction, collection_id: int, members: Ids) -> list[int]:
    """In their order, without the members that are missing."""
    ids = _array(members)
    unlisted = sa.select(Image.id).where(images.among(collection_id, ids), IS_UNLISTED)
    return ids[~np.isin(ids, images.in_bulk(db, unlisted)[0])].tolist()


def unique_name(db: Transaction, collection_id: int, name: str, own_id: int = 0) -> str:
    """People tell albums apart by name, so one that is taken gains a number."""
    others = (Album.collection_id == collection_id, Album.id != own_id, ~Album.removed)
    return unused_name(checked_name(name), db.scalars(sa.select(Album.name).where(*others)))


def create(db: Transaction, collection_id: int, name: str, ids: Ids) -> Album:
    lookup.named_in_body(db, collection_id)
    name = unique_name(db, collection_id, name)
    album = Album(collection_id=collection_id, name=name, image_ids=each_once(ids).tobytes())
    db.add(album)
    db.flush()
    return album


def each_once(ids: Ids) -> np.ndarray:
    """Where it first stood."""
    array = _array(ids)
    return array[first_of_each(array)]


def _array(ids: Ids) -> np.ndarray:
    return np.asarray(ids, "<i8")
