"""Albums: fixed, ordered lists of a collection's images.

An album holds ids, which outlast rescans, moves and a change of encoder. A member whose file has
gone keeps its place, and is listed again when the file returns.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import sqlalchemy as sa

from morelike.errors import Conflict, UserError
from morelike.library import images, lookup
from morelike.library.tables import Album, Image
from morelike.names import checked_name, composed
from morelike.storage.database import LARGEST_ID, Transaction, in_parts, now, stretch_of

Ids = Sequence[int] | np.ndarray
Combination = Literal["both", "either", "without"]
_LOOKED_UP_BY_ID = 5000  # For a larger album, it is quicker to look through the collection.


def recent(
    db: Transaction, collection_id: int | None, limit: int = LARGEST_ID, offset: int = 0
) -> tuple[int, Sequence[Album]]:
    """How many there are, and a stretch of them, the most recently changed first."""
    query = sa.select(Album).order_by(Album.updated_at.desc(), Album.id.desc())
    if collection_id is not None:
        query = query.where(Album.collection_id == collection_id)
    return stretch_of(db, query, limit, offset)


def of_collection(db: Transaction, collection_id: int, album_id: int) -> Album:
    """An album that a request names besides the thing in its path."""
    album = db.get(Album, album_id)
    if album is None or album.collection_id != collection_id:
        raise UserError(f"Collection {collection_id} has no album {album_id}. Use one of its own.")
    return album


def listed_ids(db: Transaction, album: Album) -> list[int]:
    """In the album's order, without the members that are missing."""
    ids = album.ids
    among = Image.collection_id == album.collection_id
    if len(ids) <= _LOOKED_UP_BY_ID:
        among = Image.id.in_(ids.tolist())
    unlisted = sa.select(Image.id).where(among, Image.missing | Image.row.is_(None))
    return _without(ids, images.in_bulk(db, unlisted)[0]).tolist()


def checked_ids(db: Transaction, collection_id: int, ids: Sequence[int]) -> Sequence[int]:
    """Ids that come from outside must be those of the collection's images."""
    for part in in_parts(ids):
        query = sa.select(Image.id, Image.collection_id).where(Image.id.in_(part))
        own = {id for id, collection in db.execute(query) if collection == collection_id}
        images.with_ids(db, collection_id, [id for id in part if id not in own][:1])  # It refuses.
    return ids


def refuse_taken_name(db: Transaction, collection_id: int, name: str, own_id: int = 0) -> None:
    """People tell albums apart by name. Programs use ids, so the API lets a name repeat."""
    wanted = composed(name.strip()).casefold()
    for other in recent(db, collection_id)[1]:
        if other.id != own_id and composed(other.name).casefold() == wanted:
            raise Conflict(
                f"This collection has an album named “{other.name}” already. Choose another name."
            )


def create(db: Transaction, collection_id: int, name: str, ids: Ids) -> Album:
    lookup.named_in_body(db, collection_id)
    album = Album(collection_id=collection_id, name=checked_name(name), image_ids=_packed(ids))
    db.add(album)
    db.flush()
    return album


def rename(album: Album, name: str) -> None:
    album.name, album.updated_at = checked_name(name), now()


def add(album: Album, ids: Ids) -> None:
    """At the end. One that is a member already keeps its place."""
    _store(album, np.concatenate([album.ids, _array(ids)]))


def take_out(album: Album, ids: Ids) -> dict[int, int]:
    """Return the place that each of them had, for `put_back`."""
    places = np.flatnonzero(np.isin(album.ids, _array(ids)))
    taken = dict(zip(album.ids[places].tolist(), places.tolist(), strict=True))
    _store(album, np.delete(album.ids, places))
    return taken


def put_back(album: Album, taken: Mapping[int, int]) -> None:
    """Each at its place, or at the end if the album has since become shorter than that."""
    ids = sorted(taken, key=taken.__getitem__)
    others = _without(album.ids, ids)
    places = _array([taken[id] for id in ids]) - np.arange(len(ids))
    _store(album, np.insert(others, places.clip(0, len(others)), ids))


def move(album: Album, ids: Ids, before_id: int | None) -> None:
    """Put these members, in the order given, before another one or else at the end."""
    named = _array([*ids] if before_id is None else [*ids, before_id])
    if len(strangers := _without(named, album.ids)):
        raise UserError(f"Image {strangers[0]} is not in “{album.name}”. Add it first.")
    place = len(album.ids) if before_id is None else int((album.ids == before_id).argmax())
    ahead, behind = (_without(part, ids) for part in np.split(album.ids, [place]))
    _store(album, np.concatenate([ahead, _array(ids), behind]))


def combine(db: Transaction, album: Album, other_id: int, how: Combination, name: str) -> Album:
    """A new album, in the first one's order. Those that only the other has come last."""
    ours, theirs = album.ids, of_collection(db, album.collection_id, other_id).ids
    shared = np.isin(ours, theirs)
    ids = {"both": ours[shared], "either": np.concatenate([ours, theirs]), "without": ours[~shared]}
    return create(db, album.collection_id, name, ids[how])


def _store(album: Album, ids: Ids) -> None:
    album.image_ids, album.version, album.updated_at = _packed(ids), album.version + 1, now()


def _packed(ids: Ids) -> bytes:
    """Each id once, where it first stood."""
    array = _array(ids)
    return array[np.sort(np.unique(array, return_index=True)[1])].tobytes()


def _without(ids: np.ndarray, others: Ids) -> np.ndarray:
    return ids[~np.isin(ids, _array(others))]


def _array(ids: Ids) -> np.ndarray:
    return np.asarray(ids, "<i8")
