"""A copy of all that cannot be rebuilt. It is a data folder itself.

A lost file must not keep the answers from being copied. So the copy goes on without it, and the
functions here return a sentence for each loss.
"""

import os
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from morelike.errors import Conflict
from morelike.indexing.manage import folders
from morelike.learning.geometry.structure import in_chunks
from morelike.library.library import DATABASE, Library
from morelike.library.tables import Collection, Upload
from morelike.names import counted
from morelike.storage import atomic_folder, link_secrets
from morelike.storage.copying import copy_tables
from morelike.storage.files import flush, write_whole


def back_up(library: Library, destination: Path) -> list[str]:
    """Consistent while others write. The folder gets its database only once it is whole."""
    with atomic_folder.filling(Path(os.path.realpath(destination)), last_entry=DATABASE) as draft:
        copy = Library(library.settings.apart(draft))
        with closing(copy.database):
            return copy_into(library, copy, from_backup=False)


def was_interrupted(backup: Path) -> bool:
    return atomic_folder.is_unfinished(backup, last_entry=DATABASE)


def copy_into(source: Library, target: Library, *, from_backup: bool) -> list[str]:
    """`target` must hold nothing yet."""
    missing = []
    with source.database.read() as reading, target.database.write() as db:
        if any(db.scalar(sa.select(table.id).limit(1)) for table in (Collection, Upload)):
            raise Conflict("The data folder has been used. Restore into a new one.")
        copy_tables(reading, db)
        # Files come second: they are on the disk before the database knows of them, and rows
        # and uploads never change.
        for collection in db.scalars(sa.select(Collection).order_by(Collection.id)):
            if collection.rows and not _copy_vectors(source, target, collection):
                missing.append(_about_lost_vectors(source, collection))
            for kind in ("looks", "frames"):
                _copy_extras(source, target, collection, kind)
            collection.generation = None
            folders.mark_due(collection)
        link_secrets.copy_key(source.database.folder, target.database.folder)
        uploads = db.scalars(sa.select(Upload.content_hash).distinct())
        if lost := sum(not _copy_upload(source, target, name, from_backup) for name in uploads):
            missing.append(
                f"Missing from {source.settings.data_dir / 'uploads'}: "
                f"{counted(lost, 'uploaded picture')}. A search that began with one keeps its "
                "answers, and works again once that picture is uploaded again."
            )
    return missing


def _copy_vectors(source: Library, target: Library, collection: Collection) -> bool:
    """Whether the file was whole. Of one that is cut short, what is left is copied."""
    file, copy = source.vector_file(collection), target.vector_file(collection)
    if file.holds(collection.rows):
        file.copy(collection.rows, copy)
        return True
    if file.path.exists():
        copy.path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file.path, copy.path)
        flush(copy.path)
    return False


def _copy_extras(source: Library, target: Library, collection: Collection, kind: str) -> None:
    """Those of a picture whose file has gone cannot be made again, and its answers need them."""
    if stored := source.stored(collection, kind):
        target.home(collection.id).mkdir(parents=True, exist_ok=True)
        files = target.store_files(collection, kind)
        for some in in_chunks(np.arange(len(stored.rows))):
            records = [each.tobytes() for each in stored.records[some]]
            files.append(int(some[0]), stored.rows[some].tolist(), records)


def _about_lost_vectors(source: Library, collection: Collection) -> str:
    way_out = "The next scan of its folder encodes its pictures again."
    if collection.imported:
        way_out = "Bring its vectors back with “morelike import --update”."
    return (
        f"The vector file of “{collection.name}”, {source.vector_file(collection).path}, is "
        f"missing or cut short. Its images and answers are copied all the same. {way_out}"
    )


def _copy_upload(source: Library, target: Library, name: str, from_backup: bool) -> bool:
    """Whether it was there. A backup marks a lost one, so that later damage can be told apart."""
    file, copy = (library.settings.data_dir / "uploads" / name for library in (source, target))
    try:
        content = file.read_bytes()
    except FileNotFoundError:
        if not from_backup:
            write_whole(copy.with_suffix(".lost"), b"")
        elif not file.with_suffix(".lost").exists():
            raise
        return False
    write_whole(copy, content)
    return True
