"""Stores an import of any size in short transactions, so that no answer waits for it.

The records first go into a draft: an imported collection with no committed rows, which is neither
listed nor found. One small transaction then commits the import. Until that, nothing shows, and
whatever a killed process left is cleared away by the next import.

A new collection is its draft, renamed. An update is committed by giving the draft and its
collection the same `store`. Its records are then merged a batch at a time, by whoever holds the
collection's lock: the importing process or, if that is killed, the next indexer.
"""

import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from filelock import Timeout

from morelike.errors import UserError
from morelike.indexing.manage import folders
from morelike.library.library import Library
from morelike.library.tables import Collection, Image, PassedOver
from morelike.storage.database import Transaction, fetch
from morelike.storage.files import flush

Columns = dict[str, Any]  # Of one image.
REPLACES = "companion_of"  # In a draft, this column has the id of the image that a record updates.
RECORDS_AT_ONCE = 2000
# The columns that an update replaces, each with its value in a record that does not give it.
BLANK: Columns = {
    column.key: getattr(column.default, "arg", None)
    for column in Image.__table__.columns
    if column.key not in ("id", "collection_id", "version", "added_at", "corrected", REPLACES)
}
_LONGEST_REST_SECONDS = 0.11  # A writer that waits for SQLite tries again at least every 0.1 s.
_IS_DRAFT = Collection.imported & (Collection.rows == 0)


@contextmanager
def drafting(library: Library) -> Iterator[Collection]:
    """A new draft. It is cleared away at the end of the block, unless it has been committed."""
    _clear_abandoned(library)
    store = folders.new_store()
    # No user can have taken this name, since it begins with a space.
    draft = Collection(name=f" import {store}", imported=True, store=store, state="failed")
    with ExitStack() as held:
        with library.database.write() as db:
            db.add(draft)
            db.flush()
            held.enter_context(library.lock(draft.id))  # So it never looks abandoned.
        try:
            yield draft
        finally:
            with suppress(UserError):  # On a full disk, say. The next import will clear it.
                _clear_unless_committed(library, draft.id)


def fill(
    library: Library, draft: Collection, images: Sequence[Columns], reasons: Mapping[str, str]
) -> None:
    """`reasons` says, by path, why an image has no picture or no vector."""
    for start in range(0, len(images), RECORDS_AT_ONCE):
        some = images[start : start + RECORDS_AT_ONCE]
        # Records that have the same columns go to the database in one statement.
        common = {name: BLANK.get(name) for name in set().union(*some)} | {
            "collection_id": draft.id
        }
        records, paths = [common | image for image in some], [image["path"] for image in some]
        notes = [
            {"collection_id": draft.id, "path": path, "reason": reasons[path]}
            for path in paths
            if path in reasons
        ]
        with short_write(library) as db:
            db.connection().execute(sa.insert(Image), records)
            if notes:
                db.connection().execute(sa.insert(PassedOver), notes)


def commit_update(
    db: Transaction, draft: Collection, collection: Collection, *, has_file: bool
) -> None:
    """If the draft `has_file`, that will replace the collection's vector file."""
    if has_file:
        collection.store, collection.generation = draft.store, None
    db.get_one(Collection, draft.id).store = collection.store
    collection.next_version()
    folders.mark_due(collection)


def finish_update(library: Library, collection: Collection) -> None:
    """Merge a committed update, if there is one. The caller must hold the collection's lock."""
    with library.database.read() as db:
        draft = db.scalar(
            sa.select(Collection).where(_IS_DRAFT, Collection.store == collection.store)
        )
    if draft is None:
        return
    while records := _first_records(library, draft.id):
        with short_write(library) as db:
            _merge(db, draft.id, fetch(db, Collection, collection.id), records)
    # Only now does every image have its row of the new file.
    if (new_file := library.vector_file(draft).path).exists():
        library.home(collection.id).mkdir(exist_ok=True)
        flush(new_file.replace(library.vector_file(collection).path).parent)
        flush(library.home(collection.id).parent)
    _clear(library, draft.id)


def _first_records(library: Library, draft_id: int) -> list[Columns]:
    with library.database.read() as db:
        # All have version 0. Saying so lets SQLite take them from an index, with no sorting.
        query = sa.select(Image).where(Image.collection_id == draft_id, Image.version == 0)
        found = db.connection().execute(query.order_by(Image.id).limit(RECORDS_AT_ONCE))
        return [dict(record) for record in found.mappings()]


def _merge(db: Transaction, draft_id: int, collection: Collection, records: list[Columns]) -> None:
    connection, version = db.connection(), collection.next_version()
    if replacing := [record for record in records if record[REPLACES]]:
        changes = [
            {name: record[name] for name in BLANK} | {"old_id": record[REPLACES]}
            for record in replacing
        ]
        old = sa.update(Image).where(Image.id == sa.bindparam("old_id"))
        connection.execute(old.values(version=version), changes)
        connection.execute(sa.delete(Image).where(Image.id.in_([r["id"] for r in replacing])))
    new = Image.id.in_([record["id"] for record in records if not record[REPLACES]])
    connection.execute(
        sa.update(Image).where(new).values(collection_id=collection.id, version=version)
    )
    noted = PassedOver.path.in_([record["path"] for record in records])
    connection.execute(
        sa.delete(PassedOver).where(PassedOver.collection_id == collection.id, noted)
    )
    notes = sa.update(PassedOver).where(PassedOver.collection_id == draft_id, noted)
    connection.execute(notes.values(collection_id=collection.id))


def _clear_abandoned(library: Library) -> None:
    with library.database.read() as db:
        ids = db.scalars(sa.select(Collection.id).where(_IS_DRAFT)).all()
    for id in ids:
        with suppress(Timeout), library.lock(id).acquire(blocking=False):
            _clear_unless_committed(library, id)


def _clear_unless_committed(library: Library, draft_id: int) -> None:
    with library.database.read() as db:
        draft, stores = (
            db.get(Collection, draft_id),
            db.scalars(sa.select(Collection.store).where(~_IS_DRAFT)).all(),
        )
    if draft is not None and draft.store not in stores:
        _clear(library, draft_id)


def _clear(library: Library, draft_id: int) -> None:
    shutil.rmtree(library.home(draft_id), ignore_errors=True)
    for table in (Image, PassedOver):
        some = sa.select(table.id).where(table.collection_id == draft_id).limit(RECORDS_AT_ONCE)
        deleted = RECORDS_AT_ONCE
        while deleted == RECORDS_AT_ONCE:
            with short_write(library) as db:
                deleted = (
                    db.connection().execute(sa.delete(table).where(table.id.in_(some))).rowcount
                )
    with library.database.write() as db:
        db.execute(sa.delete(Collection).where(Collection.id == draft_id))


@contextmanager
def short_write(library: Library) -> Iterator[Transaction]:
    """A write transaction and then a rest, since writers in other processes do not queue."""
    began = time.monotonic()
    with library.database.write() as db:
        yield db
    time.sleep(min(time.monotonic() - began, _LONGEST_REST_SECONDS))
