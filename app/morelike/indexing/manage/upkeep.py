"""Looking after a collection: a moved folder, missing files, another encoder, or a stop."""

from collections.abc import Sequence
from pathlib import Path

from morelike.encoders import encoder_named
from morelike.encoders.base import Report
from morelike.errors import Conflict
from morelike.indexing.manage import folders
from morelike.indexing.scan import moved_folder
from morelike.library import unlisted
from morelike.library.folder import Folder
from morelike.library.library import Library
from morelike.library.lookup import folder_with
from morelike.library.tables import STOPPED, UNFINISHED, Collection
from morelike.names import escape
from morelike.storage.database import Transaction, fetch


def point_at(
    library: Library,
    collection_id: int,
    place: Path,
    folder_id: int | None = None,
    *,
    force: bool = False,
) -> Collection:
    """Ids and answers stay, and nothing is encoded again. `force` takes any place.

    With no `folder_id`, the folder that has moved is told by its files.
    """
    place = folders.existing_folder(place)
    with library.database.read() as db:
        collection = fetch(db, Collection, collection_id)
        if collection.folder is None:
            raise Conflict(
                f"“{collection.name}” has no folder. Give it one with “morelike import --update "
                "--root”."
            )
        fitting = collection.folders if folder_id is None else [folder_with(collection, folder_id)]
        if force and len(fitting) > 1:
            raise Conflict(f"“{collection.name}” has several folders. Say which one has moved.")
        own = next((each for each in fitting if force or each.place == escape(place)), None)
        own = own or _with_most_files_in(db, collection, fitting, place)
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        folders.mark_due_in(collection, folder_with(collection, own.id), place)
        return collection


def _with_most_files_in(
    db: Transaction, collection: Collection, fitting: Sequence[Folder], place: Path
) -> Folder:
    samples = {each.id: moved_folder.sample_of(db, collection, each) for each in fitting}
    seen = {id: moved_folder.with_same_content(place, some) for id, some in samples.items()}
    best = max(fitting, key=lambda each: len(seen[each.id]) / max(len(samples[each.id]), 1))
    sample, found = samples[best.id], seen[best.id]
    if sample and len(found) <= len(sample) / 2:
        absent = next(file for file in sample if file not in found)
        raise Conflict(
            f"{escape(place)} does not hold the pictures of “{collection.name}”, such as "
            f"{absent.path} ({len(found)} found, of {len(sample)} looked for). Give the folder "
            "that such paths lie below. If this is it, tick “Even if…”, or use the force option."
        )
    return best


def clear_missing(library: Library, collection_id: int) -> int:
    """Empty the list of missing files, and return how many it had.

    The images' records stay, because answers, queries, constraints and links refer to them.
    """
    with library.database.write() as db:
        cleared, _ = unlisted.missing(db, collection_id, 0)
        collection = fetch(db, Collection, collection_id)
        collection.cleared_version = collection.version
        return cleared


def stop_work(library: Library, collection_id: int) -> None:
    """Whichever process has the work notices within a moment. A scan takes it up again."""
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        if collection.state in UNFINISHED:
            collection.state, collection.failure, collection.activity = "failed", STOPPED, None


def check_encoder(collection: Collection, encoder: str) -> None:
    encoder_named(encoder)
    if collection.imported:
        raise Conflict(
            f"“{collection.name}” holds imported vectors, which morelike cannot make again. "
            "Import the new ones under another name."
        )


def change_encoder(
    library: Library, collection_id: int, encoder: str, fetch_first: Report | None = None
) -> Collection:
    """Every picture is encoded again, and answers stay. The encoder in use calls a change off."""
    collection = library.collection(collection_id)
    check_encoder(collection, encoder)
    at_hand = max(collection.folders, key=lambda each: each.root.is_dir())
    return folders.add_folder(
        library,
        at_hand.root,
        collection.name,
        encoder,
        may_encode_again=True,
        fetch_first=fetch_first,
    )
