"""Looking up a collection's images."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import joinedload

from morelike.errors import NotFound, UserError
from morelike.library.tables import IS_CLIP, Collection, Image, WaitingFile, listed_images
from morelike.names import composed
from morelike.storage.database import Transaction, fetch, in_parts, stretch_of

LOOKED_UP_BY_ID = 5000  # For more, it is quicker to look through the collection.
# Each step runs these, and to build a query takes longer than to run it.
_HAS_ID = Image.id.in_(sa.bindparam("ids", expanding=True))
_WITH_IDS = sa.select(Image).where(_HAS_ID)
_HOMES = sa.select(Image.id, Image.collection_id).where(_HAS_ID)
_IDS = sa.select(Image.id).where(Image.collection_id == sa.bindparam("collection"))
_CLIPS = _IDS.where(Image.companion_of.is_(None), IS_CLIP)
_ADDED = _IDS.where(Image.added_at > sa.bindparam("moment"))


def with_collection(db: Transaction, image_id: int) -> Image:
    return fetch(db, Image, image_id, joinedload(Image.collection))


def named_in_url(db: Transaction, collection_id: int, image_id: int) -> None:
    if fetch(db, Image, image_id).collection_id != collection_id:
        raise NotFound(f"Image {image_id} belongs to another collection than {collection_id}.")


def fields_of(db: Transaction, ids: Sequence[int], *fields: Any) -> list[list[Any]]:
    """A list for each field, in the order of `ids`. For many images, `with_ids` is far slower."""
    query, found = sa.select(Image.id, *fields).where(_HAS_ID), [list[Any]() for _ in fields]
    for part in in_parts(ids):
        rows = {row[0]: row for row in db.connection().execute(query, {"ids": part}).all()}
        _, *columns = zip(*(rows[id] for id in part), strict=True)
        for cells, column in zip(found, columns, strict=True):
            cells += column
    return found


def with_ids(db: Transaction, collection_id: int, ids: Sequence[int]) -> list[Image]:
    """The images in the order of `ids`. Each must belong to the collection."""
    found: dict[int, Image] = {}
    for part in in_parts(ids):
        found.update((image.id, image) for image in db.scalars(_WITH_IDS, {"ids": part}))
    for id in ids:
        if id not in found:
            raise UserError(f"There is no image {id}. Use an image of collection {collection_id}.")
        if found[id].collection_id != collection_id:
            raise UserError(
                f"Image {id} belongs to another collection ({found[id].collection_id}). "
                f"Use an image of collection {collection_id}."
            )
    return [found[id] for id in ids]


def checked_ids(db: Transaction, collection_id: int, ids: Sequence[int]) -> Sequence[int]:
    """Ids that come from outside must be those of the collection's images."""
    for part in in_parts(ids):
        homes = db.connection().execute(_HOMES, {"ids": part})
        own = {id for id, collection in homes if collection == collection_id}
        strangers = [id for id in part if id not in own]
        with_ids(db, collection_id, strangers[:1])  # Raises UserError, with the reason.
    return ids


def in_words(db: Transaction, collection_id: int, ids: Sequence[int]) -> str:
    """Such as "a.jpg", "a.jpg and b.jpg" or "a.jpg and 5 more"."""
    named = with_ids(db, collection_id, ids[: 2 if len(ids) == 2 else 1])
    names = [image.path.rpartition("/")[2] for image in named]
    return " and ".join(names + [f"{len(ids) - 1:,} more"] * (len(ids) > 2))


def in_bulk(db: Transaction, query: sa.Select[*tuple[Any, ...]]) -> list[Any]:
    """The query's columns, in no order: an array for whole numbers, and a list for paths or hashes.

    Each column travels as one text, which is far quicker than a record for each of many images.
    None may hold a null.
    """
    # No path in a folder has two slashes in a row.
    separators = {c: "//" if isinstance(c.type, sa.String) else " " for c in query.selected_columns}
    joined = (sa.func.aggregate_strings(sa.cast(c, sa.Text), s) for c, s in separators.items())
    texts = db.execute(query.with_only_columns(*joined)).one()
    return [*map(_split, texts, separators.values())]


def _split(text: str | None, separator: str) -> np.ndarray | list[str]:
    if separator == " ":
        return np.fromstring(text or "", np.int64, sep=" ")
    return text.split(separator) if text else []


def among(collection_id: int, ids: Sequence[int] | np.ndarray) -> sa.ColumnElement[bool]:
    """Holds for these images and, if they are many, for the collection's others too."""
    if len(ids) > LOOKED_UP_BY_ID:
        return Image.collection_id == collection_id
    return Image.id.in_(np.asarray(ids, int).tolist())


def listed(
    db: Transaction, collection_id: int, limit: int, offset: int = 0, path: str | None = None
) -> tuple[int, Sequence[Image]]:
    """How many images there are, and a stretch of them in order of id."""
    query = listed_images(collection_id).order_by(Image.id)
    if path is not None:
        query = query.where(Image.path.in_(_spellings(db, query, path)))
    fetch(db, Collection, collection_id)
    return stretch_of(db, query, limit, offset)


def may_start_with(text: str) -> sa.ColumnElement[bool]:
    """Holds for the paths that start so in any Unicode form, and for some others."""
    literal = re.sub(r"[/%_]", r"/\g<0>", composed(text))
    return Image.path.like(re.sub(r"[^\0-\x7f]+", "%", literal) + "%", escape="/")


def _spellings(db: Transaction, among: sa.Select[Image], path: str) -> list[str]:
    """The path itself if an image has it, else those that only write its accents another way."""
    paths = among.with_only_columns(Image.path).order_by(None)
    if path.isascii() or db.scalar(paths.where(Image.path == path)):
        return [path]
    alike = db.scalars(paths.where(may_start_with(path)))
    return [each for each in alike if composed(each) == composed(path)]


def spread(db: Transaction, collection_id: int, number: int) -> list[Image]:
    """A few images from all over the collection."""
    total, _ = listed(db, collection_id, 0)
    offsets = sorted({total * place // number for place in range(number)})
    return [image for offset in offsets for image in listed(db, collection_id, 1, offset)[1]]


def paths_in_use(db: Transaction, collection_id: int, paths: Sequence[str]) -> set[str]:
    """Those of `paths` that a listed image has."""
    query = listed_images(collection_id).with_only_columns(Image.path)
    return {
        path for part in in_parts(paths) for path in db.scalars(query.where(Image.path.in_(part)))
    }


def clip_ids(db: Transaction, collection_id: int) -> list[int]:
    """Without those of Live Photos, whose rows are their pictures'."""
    return sorted(db.connection().scalars(_CLIPS, {"collection": collection_id}).all())


def added_since(db: Transaction, collection_id: int, moment: datetime) -> np.ndarray:
    """Their ids, in no order. A file that was renamed, or that has returned, is not among them."""
    found = db.connection().scalars(_ADDED, {"collection": collection_id, "moment": moment})
    return np.array(found.all(), int)


def count_waiting(db: Transaction, collection_id: int) -> int:
    query = sa.select(sa.func.count(WaitingFile.id))
    return db.scalar(query.filter_by(collection_id=collection_id, is_picture=True)) or 0


def waiting_paths(db: Transaction, collection_id: int) -> list[str]:
    """Of the pictures that a scan has found and not read yet."""
    query = sa.select(WaitingFile.path).filter_by(collection_id=collection_id, is_picture=True)
    return in_bulk(db, query)[0]
