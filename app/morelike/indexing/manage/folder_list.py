"""Adding a folder to a collection, and removing one from it."""

import os
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from morelike.errors import Conflict, UserError
from morelike.indexing.manage import folders
from morelike.indexing.scan import moved_folder
from morelike.library.folder import Folder
from morelike.library.library import Library
from morelike.library.lookup import folder_with
from morelike.library.tables import Collection, Image, PassedOver, WaitingFile
from morelike.names import checked_name, escape, folded, unused_name
from morelike.storage.database import Transaction, fetch


def add(library: Library, collection_id: int, place: Path, name: str | None = None) -> None:
    """Mark the collection as due for a scan. A folder that it has already is scanned again."""
    place, name = folders.existing_folder(place), None if name is None else _checked(name)
    with library.database.read() as db:
        seen = fetch(db, Collection, collection_id)
        if seen.imported:
            raise Conflict(
                f"“{seen.name}” holds imported vectors, so it takes no other folder. Add rows "
                "with “morelike import --update”."
            )
        if not name:
            _refuse_if_moved(db, seen, place)
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        own = next((each for each in collection.folders if folders.is_at(each, place)), None)
        if own is None or name not in (None, own.name):
            folders.require_apart(collection, place)
            new = _new_folder(db, collection, place, name)
            collection.folders = sorted([*collection.folders, new], key=lambda each: each.id)
            collection.former_folders = [f for f in collection.former_folders if f.id != new.id]
        folders.mark_due(collection)


def remove(library: Library, collection_id: int, folder_id: int) -> Folder:
    """Its images stay, unlisted, so that their answers count and come back with their files."""
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        folder = folder_with(collection, folder_id)
        if len(collection.folders) == 1:
            raise Conflict(
                f"{folder.place} is the only folder of “{collection.name}”. Add another first, or "
                "remove the collection."
            )
        its = sa.update(Image).filter_by(collection_id=collection_id, guest=False)
        db.connection().execute(
            its.where(collection.lies_in(folder, Image.path)).values(
                missing=True, left_out=True, version=collection.next_version()
            )
        )
        for table in (PassedOver, WaitingFile):
            ours = sa.delete(table).filter_by(collection_id=collection_id)
            db.connection().execute(ours.where(collection.lies_in(folder, table.path)))
        collection.folders = [each for each in collection.folders if each.id != folder_id]
        collection.former_folders = [*collection.former_folders, Folder(*folder[:3])]
        folders.mark_due(collection)
        return folder


def _checked(name: str) -> str:
    """It becomes a folder's name in exports, and a scan passes over names that begin with a dot."""
    name = checked_name(name)
    if "/" in name or "\\" in name or name.startswith("."):
        raise UserError(f"The name {name!r} has a slash, or begins with a dot. Give a plain one.")
    return name


def _refuse_if_moved(db: Transaction, collection: Collection, place: Path) -> None:
    """Else a drive that has come back under another name would show each picture twice."""
    for own in collection.folders:
        if moved_folder.may_have_moved(db, collection, own, place):
            raise Conflict(
                f"{escape(place)} holds the pictures of {own.place}, which are not there now. If "
                "that folder has moved, give it this place instead. If this is a copy, add it "
                "with a name."
            )


def _new_folder(db: Transaction, collection: Collection, place: Path, name: str | None) -> Folder:
    former = next((f for f in collection.former_folders if folders.is_at(f, place)), None)
    if former and not name and not _clash(db, collection, former):
        return former
    id = max(each.id for each in (*collection.folders, *collection.former_folders)) + 1
    own, taken = folders.default_name(place).replace("\\", " ").strip(". ") or "pictures", []
    new = Folder(escape(place), name or own, former.id if former else id)
    while other := _clash(db, collection, new):
        if name:
            raise Conflict(
                f"The name “{name}” is taken in “{collection.name}”, by {other}. Give this folder "
                "another name. Nothing is renamed on the disk."
            )
        taken.append(new.name)
        new = new._replace(name=unused_name(own, taken))
    return new


def _clash(db: Transaction, collection: Collection, new: Folder) -> str | None:
    """What would have the same paths as the new folder."""
    taken = {folded(each.name): each.place for each in collection.folders}
    if not new.name:
        return next((taken[name] for name in _names_in(new) if name in taken), None)
    for first in (each for each in collection.folders if not each.name):
        # Its drive may be unplugged, so the stored paths count too.
        stored = sa.select(Image.id).filter_by(collection_id=collection.id, missing=False)
        is_stored = db.scalar(stored.where(collection.lies_in(new, Image.path)).limit(1))
        if is_stored or folded(new.name) in _names_in(first):
            taken.setdefault(folded(new.name), os.path.join(first.place, new.name))
    return taken.get(folded(new.name))


def _names_in(folder: Folder) -> set[str]:
    with suppress(OSError):
        return {folded(escape(name)) for name in os.listdir(folder.root)}
    return set()
