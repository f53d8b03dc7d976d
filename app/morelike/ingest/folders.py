"""Adding, finding, renaming and removing collections."""

import os
import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from morelike.collections.lookup import free_name
from morelike.collections.tables import Collection, Image
from morelike.encoders import DEFAULT_ENCODER, encoder_named
from morelike.errors import Conflict, UserError, explain
from morelike.index.library import Library
from morelike.names import checked_name, escape, printable_name, unescape
from morelike.storage.database import Transaction, fetch, now

_FILES_THAT_PROVE_A_MOVE = 20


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
) -> Collection:
    """The folder's collection, made if there is none, and marked as due for a scan.

    `encoder` and `excludes` stay as they are when None. Changing the encoder of a collection
    that has vectors throws them away, so it takes `may_encode_again`.
    """
    folder = existing_folder(folder)
    name = None if name is None else checked_name(name)
    if encoder is not None:
        encoder_named(encoder)
        with library.database.read() as db:
            known = _collection_of(db, folder, name, encoder)
        if known and known.rows and known.encoder != encoder:
            if not may_encode_again:
                raise Conflict(
                    f"“{known.name}” already holds this folder, encoded with {known.encoder}. "
                    f"Give another name to keep both, or run “morelike index --encoder {encoder}” "
                    "on the folder to replace its vectors."
                )
            require_means_to_encode(library, known, folder, encoder)

    with library.database.write() as db:
        collection = _collection_of(db, folder, name, encoder)
        if collection is None:
            name = free_name(db, name or _default_name(folder))
            collection = Collection(name=name, store=new_store())
            db.add(collection)
        collection.folder = escape(folder)
        collection.excludes = [*map(escape, excludes or collection.excludes or [])]
        encoder = encoder or collection.encoder or DEFAULT_ENCODER
        if encoder != collection.encoder:
            db.flush()
            start_vectors_afresh(db, collection, encoder)
        mark_due(collection)
        return collection


def require_means_to_encode(
    library: Library, collection: Collection, folder: Path, encoder: str
) -> None:
    """Call this before dropping vectors: new ones need both the pictures and the model."""
    with library.database.read() as db:
        require_files_in(db, collection, folder)
    library.encoder(encoder).load()


def start_vectors_afresh(db: Transaction, collection: Collection, encoder: str) -> None:
    """Drop the vectors, so that two kinds are never mixed. Images and answers stay."""
    collection.encoder, collection.encoder_revision = encoder, encoder_named(encoder).revision
    collection.store, collection.rows, collection.generation = new_store(), 0, None
    collection.version += 1
    images = sa.update(Image).where(Image.collection_id == collection.id)
    db.execute(images.values(row=None, fingerprint=None))


def request_scan(library: Library, collection_id: int) -> Collection:
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        mark_due(collection)
        return collection


def rename(library: Library, collection_id: int, name: str) -> Collection:
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        if checked_name(name) != collection.name:
            collection.name = free_name(db, checked_name(name))
        return collection


def remove(library: Library, collection_id: int) -> None:
    """Forget the collection, with its sessions and their answers. No picture is touched."""
    with library.database.write() as db:
        db.delete(fetch(db, Collection, collection_id))
    library.close_outdated_files()
    shutil.rmtree(library.home(collection_id), ignore_errors=True)


def new_store() -> str:
    return uuid.uuid4().hex


def mark_due(collection: Collection) -> None:
    collection.requested_at, collection.failure = now(), None
    collection.state = "preparing" if collection.imported else "indexing"


def _default_name(folder: Path) -> str:
    return printable_name(escape(folder.name))


def _collection_of(
    db: Transaction, folder: Path, name: str | None, encoder: str | None
) -> Collection | None:
    query = sa.select(Collection).where(~Collection.imported).order_by(Collection.id)
    known = db.scalars(query if name is None else query.where(Collection.name == name)).all()
    here = [collection for collection in known if collection.folder == escape(folder)]
    here = here or [collection for collection in known if _has_moved_to(db, collection, folder)]
    usual = _default_name(folder)
    return min(here, key=lambda c: (c.encoder != encoder, c.name != usual), default=None)


def _has_moved_to(db: Transaction, collection: Collection, folder: Path) -> bool:
    """Whether its files have left their folder, and most of a sample of them lie in this one."""
    sample = sample_of_files(db, collection)
    return found_in(folder, sample) > len(sample) / 2 and found_in(collection.root, sample) == 0


def sample_of_files(db: Transaction, collection: Collection) -> Sequence[tuple[str, int | None]]:
    """Paths and sizes, of present images as far as there are any."""
    query = sa.select(Image.path, Image.size).where(Image.collection_id == collection.id)
    query = query.where(Image.size.is_not(None)).order_by(Image.missing, Image.fingerprint)
    return db.execute(query.limit(_FILES_THAT_PROVE_A_MOVE)).all()


def require_files_in(db: Transaction, collection: Collection, folder: Path) -> None:
    sample = sample_of_files(db, collection)
    if sample and not found_in(folder, sample):
        raise Conflict(
            f"{escape(folder)} does not hold the pictures of “{collection.name}”, such as "
            f"{sample[0][0]}. Give the folder that such paths lie below, or plug in its drive."
        )


def found_in(folder: Path, files: Sequence[tuple[str, int | None]]) -> int:
    found = 0
    for path, size in files:
        with suppress(OSError):
            found += (folder / unescape(path)).stat().st_size == size
    return found
