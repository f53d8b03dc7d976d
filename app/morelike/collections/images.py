"""Looking up a collection's images, and the files that it passed over."""

from collections.abc import Sequence

import sqlalchemy as sa

from morelike.collections.tables import Collection, Image, PassedOver, listed_images
from morelike.errors import NotFound, UserError
from morelike.index.library import Library
from morelike.storage.database import Transaction, count, fetch, in_parts, stretch_of


def get(library: Library, image_id: int) -> Image:
    with library.database.read() as db:
        return fetch(db, Image, image_id)


def named_in_url(db: Transaction, collection_id: int, image_id: int) -> None:
    if fetch(db, Image, image_id).collection_id != collection_id:
        raise NotFound(f"Image {image_id} belongs to another collection than {collection_id}.")


def with_ids(db: Transaction, collection_id: int, ids: Sequence[int]) -> list[Image]:
    """The images in the order of `ids`. Each must belong to the collection."""
    found: dict[int, Image] = {}
    for part in in_parts(ids):
        query = sa.select(Image).where(Image.id.in_(part))
        found.update((image.id, image) for image in db.scalars(query))
    for id in ids:
        if id not in found:
            raise UserError(f"There is no image {id}. Use an image of collection {collection_id}.")
        if found[id].collection_id != collection_id:
            raise UserError(
                f"Image {id} belongs to another collection ({found[id].collection_id}). "
                f"Use an image of collection {collection_id}."
            )
    return [found[id] for id in ids]


def paths_with_ids(db: Transaction, ids: Sequence[int]) -> list[str]:
    found = dict(db.execute(sa.select(Image.id, Image.path).where(Image.id.in_(ids))).all())
    if len(found) < len(set(ids)):
        raise NotFound("The collection was removed meanwhile.")
    return [found[id] for id in ids]


def listed(
    library: Library,
    collection_id: int,
    limit: int,
    offset: int = 0,
    path: str | None = None,
    *,
    as_tiles: bool = False,
) -> tuple[int, Sequence[Image]]:
    """How many images there are, and a stretch of them in order of id."""
    query = listed_images(collection_id).order_by(Image.id)
    if as_tiles:
        query = query.where(Image.companion_of.is_(None))
    if path is not None:
        query = query.where(Image.path == path)
    with library.database.read() as db:
        fetch(db, Collection, collection_id)
        return stretch_of(db, query, limit, offset)


def spread(library: Library, collection_id: int, number: int) -> list[Image]:
    """A few images from all over the collection."""
    total, _ = listed(library, collection_id, 0)
    offsets = sorted({total * place // number for place in range(number)})
    return [image for offset in offsets for image in listed(library, collection_id, 1, offset)[1]]


def skipped(
    library: Library, collection_id: int, limit: int, offset: int = 0
) -> tuple[int, Sequence[PassedOver]]:
    query = _passed_over(collection_id).where(PassedOver.reason.is_not(None))
    with library.database.read() as db:
        fetch(db, Collection, collection_id)
        return stretch_of(db, query.order_by(PassedOver.path), limit, offset)


def counts(library: Library, collection_id: int) -> dict[str, int]:
    passed_over = _passed_over(collection_id)
    queries: dict[str, sa.Select[Image] | sa.Select[PassedOver]] = {
        "images": listed_images(collection_id),
        "missing": sa.select(Image).where(
            Image.collection_id == collection_id, Image.missing, ~Image.guest
        ),
        "skipped": passed_over.where(PassedOver.reason.is_not(None)),
        "other_files": passed_over.where(PassedOver.reason.is_(None)),
    }
    with library.database.read() as db:
        return {name: count(db, query) for name, query in queries.items()}


def _passed_over(collection_id: int) -> sa.Select[PassedOver]:
    return sa.select(PassedOver).where(PassedOver.collection_id == collection_id)
