"""Looking after a collection: a moved folder, or another encoder."""

from pathlib import Path

from morelike.collections.tables import Collection
from morelike.encoders import encoder_named
from morelike.errors import Conflict
from morelike.index.library import Library
from morelike.ingest import folders
from morelike.names import escape
from morelike.storage.database import fetch


def point_at(library: Library, collection_id: int, folder: Path) -> Collection:
    """Ids and answers stay, and nothing is encoded again."""
    folder = folders.existing_folder(folder)
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        if collection.folder is None:
            raise Conflict(
                f"“{collection.name}” has no folder. Give it one with “morelike import --update "
                "--root”."
            )
        folders.require_files_in(db, collection, folder)
        collection.folder = escape(folder)
        folders.mark_due(collection)
        return collection


def check_encoder(library: Library, collection: Collection, encoder: str) -> None:
    encoder_named(encoder)
    if collection.imported:
        raise Conflict(
            f"“{collection.name}” holds imported vectors, which morelike cannot make again. "
            "Import the new ones under another name."
        )
    if collection.rows and encoder != collection.encoder:
        library.encoder(encoder).load()  # Keep the old vectors if the model cannot be had.


def change_encoder(library: Library, collection_id: int, encoder: str) -> Collection:
    """Every picture is encoded again. Answers stay."""
    collection = library.collection(collection_id)
    check_encoder(library, collection, encoder)
    return folders.add_folder(
        library, collection.root, collection.name, encoder, may_encode_again=True
    )
