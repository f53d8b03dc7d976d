"""A vector file that is missing or cut short: what is left of it, and what to tell the user."""

import bisect
from collections.abc import Sequence

import sqlalchemy as sa

from morelike.indexing.manage import import_drafts
from morelike.indexing.manage.import_drafts import Columns
from morelike.library.library import Library
from morelike.library.tables import Collection, Guest, Image
from morelike.library.vectors.file import FLOAT, VectorFile
from morelike.storage.files import flush

_REASON = (
    "Its vector was lost. Its answers are kept, and “morelike import --update” brings it back."
)


def what_is_missing(library: Library, collection: Collection) -> str | None:
    """A sentence, or None if the file is whole."""
    if not (lost := collection.rows - rows_held(library, collection)):
        return None
    return (
        f"The vector file {library.vector_file(collection).path} is missing or cut short, so "
        f"{lost:,} of the {collection.rows:,} vectors of “{collection.name}” are lost."
    )


def rows_held(library: Library, collection: Collection) -> int:
    file, counts = library.vector_file(collection), range(1, collection.rows + 1)
    return bisect.bisect_left(counts, True, key=lambda rows: not file.holds(rows))


def known_length(library: Library, collection: Collection) -> int | None:
    """How many numbers its vectors have. None if not one is left, not even a saved model's."""
    if rows_held(library, collection):
        return library.vector_file(collection).read(1).shape[1]
    with library.database.read() as db:
        guests = sa.select(Guest.vector).where(Guest.collection_id == collection.id)
        vector = db.scalar(guests.limit(1))
    return None if vector is None else len(vector) // FLOAT.itemsize


def salvage(library: Library, collection: Collection, length: int, new: VectorFile) -> None:
    """Start a new file with the rows that are left."""
    if held := rows_held(library, collection):
        library.vector_file(collection).copy(held, new)
    else:
        new.create(length, collection.encoder, collection.encoder_revision)
    flush(new.path.parent)
    flush(new.path.parent.parent)


def note_the_rest(
    library: Library, collection: Collection, draft: Collection, images: Sequence[Columns]
) -> None:
    """Have the draft list as skipped the images whose vectors are lost, and not among `images`."""
    replaced = {image.get(import_drafts.REPLACES) for image in images}
    lost = sa.select(Image).where(
        Image.collection_id == collection.id, Image.row >= rows_held(library, collection)
    )
    emptied: Columns = {"collection_id": draft.id, "version": 0, "row": None, "fingerprint": None}
    with library.database.read() as db:
        records: list[Columns] = [
            dict(record) for record in db.connection().execute(lost).mappings()
        ]
    rest: list[Columns] = [record | emptied for record in records if record["id"] not in replaced]
    for record in rest:
        record[import_drafts.REPLACES] = record.pop("id")
    import_drafts.fill(library, draft, rest, {record["path"]: _REASON for record in rest})
