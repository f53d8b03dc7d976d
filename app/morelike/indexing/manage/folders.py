"""Adding, finding, renaming and removing collections."""

import os
import shutil
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

import sqlalchemy as sa

from morelike.encoders import DEFAULT_ENCODER, encoder_named
from morelike.encoders.base import Report
from morelike.errors import Conflict, UserError, explain
from morelike.indexing.scan import moved_folder
from morelike.library import extras
from morelike.library.folder import Folder
from morelike.library.library import Library
from morelike.library.lookup import called, every, free_name
from morelike.library.tables import Collection, Image
from morelike.names import checked_name, composed, escape, folded, printable_name, unused_name
from morelike.storage.database import Transaction, fetch, now


def existing_folder(folder: str | Path) -> Path:
    if not str(folder).strip() or "\0" in str(folder):
        raise UserError("The folder's path is empty or not valid. Give one such as ~/Pictures.")
    path = Path(os.path.realpath(os.path.expanduser(folder)))
    try:
        os.scandir(path).close()
    except FileNotFoundError:
        raise UserError(f"There is no folder {escape(path)}. Check its spelling.") from None
    except NotADirectoryError:
        raise UserError(f"{escape(path)} is a file, not a folder. Give its folder.") from None
    except OSError as error:
        raise UserError(f"The folder {escape(path)} cannot be read ({explain(error)}).") from None
    return path


def add_folder(
    library: Library,
    folder: Path,
    name: str | None = None,
    encoder: str | None = None,
    excludes: Sequence[str] | None = None,
    *,
    may_encode_again: bool = False,
    fetch_first: Report | None = None,
    regions: bool | None = None,
) -> Collection:
    """The folder's collection, made if there is none, and marked as due for a scan.

    `encoder`, `excludes` and `regions` stay as they are when None. Changing the encoder of one
    that has vectors replaces them in the end, so it takes `may_encode_again`. With `fetch_first`,
    which is told the progress, the new model is fetched now, so that a failure changes nothing.
    """
    folder = existing_folder(folder)
    name = None if name is None else checked_name(name)
    if encoder is not None:
        encoder_named(encoder)
    with library.database.read() as db:
        found = _held_by(db, folder, name, encoder) or _moved_here(db, folder, name, encoder)
    known, own = found or (None, Folder(escape(folder)))
    if known and known.rows and encoder is not None and encoder != known.encoder:
        if not may_encode_again and encoder != known.next_encoder:
            raise Conflict(
                f"“{known.name}” already holds this folder, encoded with {known.encoder}. Give "
                "another name to keep both. To replace its vectors, change the encoder in the "
                f"collection's menu, or run “morelike index --encoder {encoder}” on the folder."
            )
        with library.database.read() as db:
            known.change_folder(own.id, place=escape(folder))
            require_files_in(db, known, known.folders)
        if fetch_first:
            library.encoder(encoder).load(fetch_first)

    with library.database.write() as db:
        # Another process may have added the folder, or removed its collection, since we looked.
        collection, own = _held_by(db, folder, name, encoder) or (None, own)
        collection = collection or (known and db.get(Collection, known.id))
        if collection is None:
            name = name or unused_name(default_name(folder), db.scalars(sa.select(Collection.name)))
            name, own = free_name(db, name), Folder(escape(folder))
            collection = Collection(name=name, store=new_store(), folders=[own])
            db.add(collection)
        collection.excludes = [*map(escape, excludes or collection.excludes or [])]
        encoder = encoder or collection.next_encoder or collection.encoder or DEFAULT_ENCODER
        collection.next_encoder = None if encoder == collection.encoder else encoder
        if collection.next_encoder and not collection.rows:
            db.flush()
            start_vectors_afresh(db, collection, encoder)
        if regions is not None:
            check_regions(collection, encoder, regions)
            collection.wants_regions = regions
        mark_due_in(collection, own, folder)
        return collection


def check_regions(collection: Collection, encoder: str | None, wanted: bool) -> None:
    """`encoder` is the one that the collection is about to get, if any."""
    name = encoder or collection.next_encoder or collection.encoder
    if wanted and (collection.imported or "regions" not in extras.kinds_of(name)):
        content = "holds imported vectors" if collection.imported else f"is encoded with {name}"
        raise Conflict(
            f"“{collection.name}” {content}, so it cannot have regions. They need a folder that "
            f"is indexed with {DEFAULT_ENCODER}."
        )


def start_vectors_afresh(db: Transaction, collection: Collection, encoder: str) -> None:
    """Drop the vectors, so that two kinds are never mixed. Images and answers stay."""
    collection.encoder, collection.encoder_revision = encoder, encoder_named(encoder).revision
    collection.store, collection.rows, collection.generation = new_store(), 0, None
    collection.next_encoder = None
    collection.version += 1
    collection.stores = {}
    images = sa.update(Image).where(Image.collection_id == collection.id)
    db.execute(images.values(row=None, fingerprint=None))


def index_first(library: Library, collection: Collection, folder: str | None) -> None:
    """Have a scan that is under way turn to this subfolder, or with None to all folders alike."""
    if collection.state == "indexing" and collection.index_first != (folder or None):
        with library.database.write() as db:
            fetch(db, Collection, collection.id).index_first = folder or None


def request_scan(library: Library, collection_id: int) -> Collection:
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        mark_due(collection)
        return collection


def request_by_watcher(library: Library, seen: Collection) -> bool:
    """Return False, and do nothing, if someone has asked for or stopped a scan since `seen`."""
    with library.database.write() as db:
        collection = fetch(db, Collection, seen.id)
        if (collection.requested_at, collection.state) != (seen.requested_at, seen.state):
            return False
        mark_due(collection)
        collection.asked_by_watcher = True
        return True


def note_away(library: Library, seen: Collection, away: Mapping[int, str]) -> None:
    """`away` says why, for each of the folders that cannot be read, by id."""
    if any(each.problem != away.get(each.id) for each in library.collection(seen.id).folders):
        with library.database.write() as db:
            collection = fetch(db, Collection, seen.id)
            for each in seen.folders if collection.places == seen.places else []:
                collection.change_folder(each.id, problem=away.get(each.id))


def rename(library: Library, collection_id: int, name: str) -> Collection:
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        collection.name = free_name(db, checked_name(name), collection_id)
        return collection


def remove(library: Library, collection_id: int) -> None:
    """Forget the collection, with its sessions and their answers. No picture is touched."""
    home = library.home(library.collection(collection_id).id)
    # Deleting records takes room too, so on a full disk what can be rebuilt must go first.
    for folder in (home / "thumbnails", *home.glob("generation-*")):
        shutil.rmtree(folder, ignore_errors=True)
    with library.database.write() as db:
        db.delete(fetch(db, Collection, collection_id))
    library.close_outdated_files()
    shutil.rmtree(home, ignore_errors=True)


def new_store() -> str:
    return uuid.uuid4().hex


def mark_due(collection: Collection) -> None:
    collection.requested_at, collection.failure = now(), None
    collection.folders = [folder._replace(moved_from=None) for folder in collection.folders]
    collection.state = "preparing" if collection.imported else "indexing"
    collection.asked_by_watcher = False


def mark_due_in(collection: Collection, folder: Folder, place: Path) -> None:
    """If the folder lay elsewhere before, remember where, so that the user is told."""
    mark_due(collection)
    if folder.place != escape(place):
        require_apart(collection, place, folder.id)
        collection.change_folder(
            folder.id, place=escape(place), moved_from=folder.place, problem=None
        )


def require_apart(collection: Collection, place: Path, own_id: int | None = None) -> None:
    """From its other folders, since a file must have only one path."""
    for other in (each for each in collection.folders if each.id != own_id):
        if any(is_at(other, each) for each in (place, *place.parents)):
            raise Conflict(
                f"“{collection.name}” already has the folder {other.place}, and so all that lies "
                "in it. Give a folder outside that."
            )
        if other.root.is_relative_to(place):
            raise Conflict(
                f"{escape(place)} holds {other.place}, which “{collection.name}” has already. "
                "Add the folders beside that one. Or say that it has moved here, and tick “Even "
                "if…” or use the force option: its answers are kept."
            )


def require_files_in(db: Transaction, collection: Collection, folders: Sequence[Folder]) -> None:
    for folder in folders:
        sample = moved_folder.sample_of(db, collection, folder)
        if sample and not moved_folder.with_same_size(folder.root, sample):
            raise Conflict(
                f"{folder.place} does not hold the pictures of “{collection.name}”, such as "
                f"{sample[0].path}. Give the folder that such paths lie below, or plug in its "
                "drive."
            )


def default_name(folder: Path) -> str:
    return printable_name(escape(folder.name))


def is_at(folder: Folder, place: Path) -> bool:
    """macOS finds one folder under any way of writing the accents and capitals in its name."""
    if folder.place == escape(place):
        return True
    is_alike = folded(folder.place) == folded(escape(place))
    return is_alike and folder.root.exists() and place.exists() and place.samefile(folder.root)


def _held_by(
    db: Transaction, place: Path, name: str | None, encoder: str | None
) -> tuple[Collection, Folder] | None:
    fitting = _best_first(db, place, name, encoder)
    return next(((c, own) for c in fitting for own in c.folders if is_at(own, place)), None)


def _moved_here(
    db: Transaction, place: Path, name: str | None, encoder: str | None
) -> tuple[Collection, Folder] | None:
    """A backup of an unplugged drive looks like a move from it, so only the user can say which."""
    for collection in _best_first(db, place, name, encoder):
        for own in collection.folders:
            if not moved_folder.may_have_moved(db, collection, own, place):
                continue
            if name is None and moved_folder.holds_copies(own, place):
                raise Conflict(
                    f"{escape(place)} holds copies of the pictures of “{collection.name}”, which "
                    f"are not in {own.place} now. If they have moved here, add the folder with "
                    f"the name “{collection.name}”, and the answers follow. If this is a copy, "
                    "give it another name."
                )
            return collection, own
    return None


def _best_first(
    db: Transaction, folder: Path, name: str | None, encoder: str | None
) -> list[Collection]:
    """The collections that may be meant, of which a folder can have one for each encoder."""
    known = [
        each for each in (every(db) if name is None else called(db, name)) if not each.imported
    ]
    usual = composed(default_name(folder))

    def misfit(each: Collection) -> tuple[bool, bool, bool]:
        is_coming = encoder is not None and each.next_encoder == encoder
        return each.encoder != encoder, not is_coming, composed(each.name) != usual

    return sorted(known, key=misfit)
