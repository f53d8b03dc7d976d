"""Finding collections, and saying why one cannot be used."""

from collections.abc import Sequence

import sqlalchemy as sa

from morelike.errors import Conflict, NotFound, UserError
from morelike.library.folder import Folder
from morelike.library.tables import UNFINISHED, Collection
from morelike.names import composed
from morelike.storage.database import Transaction


def every(db: Transaction) -> Sequence[Collection]:
    stored = db.scalars(sa.select(Collection).order_by(Collection.id))
    return [collection for collection in stored if not collection.is_hidden]


def called(db: Transaction, name: str) -> list[Collection]:
    """Those with that name, however its accents are written. One that has it exactly is first."""
    alike = [each for each in every(db) if composed(each.name) == composed(name)]
    return sorted(alike, key=lambda each: each.name != name)


def named(db: Transaction, name: str) -> Collection:
    if not (found := called(db, name)):
        known = [collection.name for collection in every(db)]
        way_out = f"There are: {', '.join(known)}." if known else "Make one with “morelike index”."
        raise NotFound(f"There is no collection named {name!r}. {way_out}")
    return found[0]


def named_in_body(db: Transaction, collection_id: int) -> Collection:
    collection = db.get(Collection, collection_id)
    if collection is None or collection.is_hidden:
        raise UserError(f"There is no collection {collection_id}. List them to find its id.")
    return collection


def folder_with(collection: Collection, folder_id: int) -> Folder:
    for folder in collection.folders:
        if folder.id == folder_id:
            return folder
    raise NotFound(f"“{collection.name}” has no folder {folder_id}. List them to find its id.")


def free_name(db: Transaction, name: str, own_id: int | None = None) -> str:
    """`own_id` is that of the collection which is to be renamed."""
    other = next(iter(called(db, name)), None)
    if other is not None and other.id != own_id:
        content = "imported vectors" if other.imported else other.folder
        raise Conflict(f"A collection named “{name}” already holds {content}. Give another name.")
    return name


def require_pictures(collection: Collection) -> None:
    if collection.rows == 0:
        raise nothing_to_search(collection)


def nothing_to_search(collection: Collection) -> Conflict:
    way_out = "Add some to its folder, and scan it again."
    if collection.state in UNFINISHED:
        way_out = "Try again when the first ones are indexed."
    return Conflict(
        f"“{collection.name}” has no pictures to search yet. {collection.failure or way_out}"
    )
