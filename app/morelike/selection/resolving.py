"""Says which pictures a selection holds. Every list, count, export, album and link asks `resolve`.

`stretch` and `catalog_of` give the same pictures, in the forms that pages and learners need.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from morelike.errors import Conflict, Unavailable, UserError, check_choice
from morelike.learning.geometry.outliers import oddness
from morelike.library import albums, images, plain_measures
from morelike.library.filters import Filters, Sieve, ids_meeting
from morelike.library.stacks import exposures, identical
from morelike.library.tables import Album, Collection, Image, listed_images
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.selection.pictures import Pictures
from morelike.selection.snapshot import Snapshot
from morelike.selection.tables import KeptList
from morelike.selection.value import Following, Selection, Sort, Source
from morelike.storage.database import stretch_of

# Trimming every character but the slash off a path's end leaves its folder.
_FOLDER = sa.func.rtrim(Image.path, sa.func.replace(Image.path, "/", ""))
_ORDERS: dict[Sort, tuple[Any, ...]] = {
    "newest": (Image.taken_at.desc().nulls_last(), Image.id.desc()),
    "oldest": (Image.taken_at.asc().nulls_last(), Image.id),
    "name": (sa.func.lower(sa.func.substr(Image.path, sa.func.length(_FOLDER) + 1)), Image.id),
}


@dataclass(frozen=True)
class Stretch:
    total: int
    images: Sequence[Image]
    end: int  # The offset of the next stretch.


def resolve(snapshot: Snapshot, selection: Selection) -> Pictures:
    collection, source = snapshot.collection(selection.collection_id), selection.source
    pictures = None if source is None else _of_source(snapshot, collection, source)
    if pictures is None or selection.filters.stored() or selection.sort != "added":
        ids = _meeting(snapshot, collection, selection.filters, selection.sort)
        if pictures is not None:
            first, second = (
                (pictures.ids, ids) if selection.sort == "added" else (ids, pictures.ids)
            )
            ids = np.array(first, int)[np.isin(first, second)].tolist()
        pictures = _with_tiles(snapshot, collection, ids)
    if selection.sort == "odd":
        pictures = _odd_ones_first(snapshot, collection, pictures)
    elif selection.sort in plain_measures.SORTS:
        pictures = _by_measure(snapshot, collection, pictures, selection.sort)
    return pictures.first(selection.first, reverse=selection.reverse)


def stretch(
    snapshot: Snapshot, selection: Selection, limit: int, offset: int = 0, *, as_tiles: bool = False
) -> Stretch:
    """A part of the list. `as_tiles` gives one file of each picture."""
    collection, sort = snapshot.collection(selection.collection_id), selection.sort
    is_whole = selection == Selection(collection_id=collection.id, sort=sort)
    if is_whole and (sort == "added" or sort in _ORDERS):
        # The database can find this stretch without going through the whole list.
        query = listed_images(collection.id).order_by(*_order(collection, sort))
        query = query.where(exposures.IS_SHOWN) if as_tiles else query
        total, found = stretch_of(snapshot.db, query, limit, offset)
        return Stretch(total, found, offset + len(found))
    if is_whole and sort in plain_measures.SORTS and (catalog := snapshot.catalog(collection)):
        # The catalog has the whole list in memory already.
        at = np.flatnonzero(catalog.present & ~(as_tiles & exposures.follows(catalog)))
        ids: Sequence[int] = _in_order(snapshot, collection, catalog, at, sort)
    else:
        pictures = resolve(snapshot, selection)
        ids = pictures.shown_ids if as_tiles else pictures.ids
    found = images.with_ids(snapshot.db, collection.id, ids[offset:][:limit])
    return Stretch(len(ids), found, offset + len(found))


def catalog_of(
    snapshot: Snapshot, selection: Selection, also: Sequence[int] = ()
) -> Catalog | None:
    """With only a subject's or a link's pictures listed. `also` adds some to those of its source.

    A request asks for this at every step, so each part is resolved apart, where it can be cached.
    """
    collection, filters = snapshot.collection(selection.collection_id), selection.filters
    if (whole := snapshot.catalog(collection)) is None:
        return None
    catalog, plain = whole, Selection(collection_id=collection.id)
    if (others := filters.of_files()).stored():
        meeting = plain.model_copy(update={"filters": others})
        key = ("filters", others.model_dump_json())
        catalog = whole.space.cached(key, lambda: whole.only(resolve(snapshot, meeting).ids))
    if filters.album_id is not None:
        catalog = catalog.only(members(snapshot, filters.album_id))
    if filters.among:
        catalog = catalog.only(_if_any(snapshot, collection, Source.at(filters.among)).ids)
    if selection.source is not None:
        ids = resolve(snapshot, plain.model_copy(update={"source": selection.source})).ids
        catalog = catalog.only(
            [*ids, *(exposures.with_raw_files(snapshot.db, collection.id, also) if also else ())]
        )
    return catalog


def sieve(snapshot: Snapshot, collection_id: int, filters: Filters) -> Sieve:
    """The members come in the order of the album, or else of the subject's list."""
    collection, ids = snapshot.collection(collection_id), None
    if filters.album_id:
        album = albums.of_collection(snapshot.db, collection_id, filters.album_id)
        ids = members(snapshot, album.id)
    if filters.among:
        among = np.array(_of_source(snapshot, collection, Source.at(filters.among)).ids, int)
        ids = among if ids is None else ids[np.isin(ids, among)]
    return Sieve(collection_id, filters, None if ids is None else ids.tolist())


def members(snapshot: Snapshot, album_id: int) -> np.ndarray:
    """An album's images in order. A fixed one has its missing ones too, even once it is removed."""
    album = snapshot.db.get_one(Album, album_id)
    if (following := Following.of(album)) is None:
        return albums.stored_members(snapshot.db, album)
    collection = snapshot.collection(album.collection_id)
    pictures = _if_any(snapshot, collection, following.source)
    if following.left_out and (catalog := snapshot.catalog(collection)):
        is_out = identical.whose_answer(catalog, following.left_out) != identical.UNANSWERED
        pictures = pictures.at(np.flatnonzero(~np.isin(pictures.ids, catalog.ids[is_out])).tolist())
    return np.array(pictures.first(following.first, reverse=following.reverse).ids, "<i8")


def sources_of(snapshot: Snapshot, selection: Selection) -> list[Source]:
    """The subjects' lists that it follows, be it by way of a live album."""
    filters = selection.filters
    among = Source.at(filters.among) if filters.among else None
    album = snapshot.db.get(Album, filters.album_id) if filters.album_id else None
    following = Following.of(album) if album else None
    found = (selection.source, among, following and following.source)
    return [each for each in found if isinstance(each, Source)]


def keep_list(snapshot: Snapshot, collection_id: int, source: Source) -> None:
    """Store it before its subject or class is removed, so that selections keep their pictures."""
    ids = _if_any(snapshot, snapshot.collection(collection_id), source).ids
    own = {"collection_id": collection_id, "source": source.model_dump_json()}
    snapshot.db.execute(sa.delete(KeptList).filter_by(**own))
    snapshot.db.add(KeptList(**own, image_ids=np.array(ids, "<i8").tobytes()))


def _if_any(snapshot: Snapshot, collection: Collection, source: Source) -> Pictures:
    """A list that has ceased to be, as after an undo, is empty. What follows it must still open."""
    try:
        return _of_source(snapshot, collection, source)
    except UserError as error:
        if isinstance(error, Unavailable):  # That may pass, and says nothing about the list.
            raise
        return Pictures()


def _of_source(snapshot: Snapshot, collection: Collection, source: Source | list[int]) -> Pictures:
    db = snapshot.db
    if isinstance(source, Source):
        kind = snapshot.kinds[check_choice("kind of list", source.kind, snapshot.kinds)]
        try:
            subject = kind.find(snapshot, source.id)
            if subject is None or subject.collection_id != collection.id:
                named = f"{source.kind} {source.id}"
                raise UserError(f"Collection {collection.id} has no {named}. Use one of its own.")
            return subject.pictures_of(source)
        except UserError as error:
            own = {"collection_id": collection.id, "source": source.model_dump_json()}
            kept = db.scalar(sa.select(KeptList.image_ids).filter_by(**own))
            if kept is None or isinstance(error, Unavailable | Conflict):
                raise
        source = np.frombuffer(kept, "<i8").tolist()
    ids = albums.each_once(identical.with_stand_ins(db, collection.id, source)).tolist()
    return _with_tiles(snapshot, collection, ids)


def _meeting(snapshot: Snapshot, collection: Collection, filters: Filters, sort: Sort) -> list[int]:
    db, ready = snapshot.db, sieve(snapshot, collection.id, filters)
    if ready.members is None or sort in _ORDERS:
        return ids_meeting(db, ready, _order(collection, sort))
    ids = albums.listed_ids(db, collection.id, ready.members)
    if not filters.of_files().stored():
        return ids
    meeting = set(ids_meeting(db, ready))
    return [id for id in ids if id in meeting]


def _order(collection: Collection, sort: Sort) -> tuple[Any, ...]:
    """A scan fills in its ids in any order. Until it ends, its images are listed as they arrive."""
    if sort not in _ORDERS and (first := collection.arriving_from):
        return sa.case((Image.id >= first, Image.version), else_=0), Image.id
    return _ORDERS.get(sort, (Image.id,))


def _with_tiles(snapshot: Snapshot, collection: Collection, ids: Sequence[int]) -> Pictures:
    return Pictures.of(ids, exposures.shown_ids(snapshot.db, collection.id, ids))


def _by_measure(
    snapshot: Snapshot, collection: Collection, pictures: Pictures, sort: Sort
) -> Pictures:
    if (catalog := snapshot.catalog(collection)) is None:
        return Pictures()
    at = catalog.positions(pictures.ids)
    ids = _in_order(snapshot, collection, catalog, at[at != NO_ROW], sort)
    return _with_tiles(snapshot, collection, ids)


def _in_order(
    snapshot: Snapshot, collection: Collection, catalog: Catalog, at: np.ndarray, sort: Sort
) -> list[int]:
    """The ids at these positions. Those not measured come last, and a RAW file follows its JPEG."""
    measure, descending = plain_measures.SORTS[sort]
    plain_measures.require(collection, measure)
    values = plain_measures.of_images(snapshot.library, collection, catalog, measure)[at]
    ids, jpegs = catalog.ids[at], catalog.companion_of[at]
    keys = [jpegs > 0, np.where(jpegs > 0, jpegs, ids), -values if descending else values]
    return ids[np.lexsort(keys)].tolist()


def _odd_ones_first(snapshot: Snapshot, collection: Collection, pictures: Pictures) -> Pictures:
    """The scores say how unlike the list's other pictures each one is."""
    if (catalog := snapshot.catalog(collection)) is None:
        return Pictures()
    pictures = pictures.at(np.flatnonzero(catalog.positions(pictures.ids) != NO_ROW).tolist())
    if len(ids := np.array(pictures.ids, int)) == 0:
        return pictures
    rows, which = np.unique(catalog.rows_of(ids), return_inverse=True)
    space, tiles = (
        catalog.space,
        np.array(exposures.shown_ids(snapshot.db, collection.id, pictures.ids)),
    )
    scores = space.cached(("oddness", hash(rows.tobytes())), lambda: oddness(space, rows))[which]
    order = np.lexsort([ids != tiles, tiles, -scores])
    return Pictures.of(ids[order].tolist(), tiles[order].tolist(), scores[order].tolist())
