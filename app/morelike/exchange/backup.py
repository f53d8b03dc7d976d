"""A copy of all that cannot be rebuilt. It is a data folder itself."""

import os
import shutil
import uuid
from pathlib import Path

import sqlalchemy as sa

from morelike.collections.tables import Collection, Upload
from morelike.errors import Conflict
from morelike.index.library import Library
from morelike.ingest import folders
from morelike.names import escape
from morelike.storage import sealing
from morelike.storage.copying import copy_tables
from morelike.storage.files import flush, write_whole


def back_up(library: Library, destination: Path) -> None:
    """Consistent while others write, and under its name only once it is whole."""
    destination = Path(os.path.realpath(destination))
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise Conflict(f"{escape(destination)} already exists. Give a new or empty folder.")
    draft = destination.with_name(f".{destination.name}.{uuid.uuid4().hex[:8]}.part")
    draft.mkdir(parents=True)
    try:
        settings = library.settings.apart(draft)
        copy = Library(settings)
        copy_into(library, copy)
        copy.database.close()
        for path in (*draft.rglob("*"), draft):
            flush(path)
        draft.replace(destination)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    flush(destination.parent)


def copy_into(source: Library, target: Library) -> None:
    """`target` must hold nothing yet."""
    with source.database.read() as reading, target.database.write() as db:
        if any(db.scalar(sa.select(table.id).limit(1)) for table in (Collection, Upload)):
            raise Conflict("The data folder has been used. Restore into a new one.")
        copy_tables(reading, db)
        # Files come second: they are on the disk before the database knows of them, and rows
        # and uploads never change.
        for collection in db.scalars(sa.select(Collection)):
            if collection.rows:
                source.vector_file(collection).copy(collection.rows, target.vector_file(collection))
            collection.generation = None
            folders.mark_due(collection)
        # A backup's database is opened in another folder. If it is from before links were sealed,
        # its key has just been made there.
        for folder in (source.settings.data_dir, source.database.folder):
            sealing.copy_key(folder, target.database.folder)
        for name in db.scalars(sa.select(Upload.content_hash).distinct()):
            content = (source.settings.data_dir / "uploads" / name).read_bytes()
            write_whole(target.settings.data_dir / "uploads" / name, content)
