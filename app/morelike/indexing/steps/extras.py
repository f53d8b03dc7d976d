"""Keeps a collection's stores of extras in step with the settings, and replaces damaged ones."""

from contextlib import suppress

import numpy as np

from morelike.indexing.manage import folders
from morelike.library.extras import EXTRAS, kinds_of
from morelike.library.images import in_bulk
from morelike.library.library import Library
from morelike.library.stacks.exposures import IS_SHOWN
from morelike.library.tables import IS_CLIP, Collection, Image, Store, listed_images
from morelike.storage.database import fetch


def choose_regions(library: Library, collection_id: int, wanted: bool) -> None:
    """The choice is remembered, and overrides the setting. Turning them off frees the disk."""
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        folders.check_regions(collection, None, wanted)
        collection.wants_regions = wanted
    settle(library, collection_id)


def wanted(library: Library, collection: Collection, encoder: str | None) -> list[str]:
    """The kinds that it should have under that encoder. Only regions can be turned off."""
    own = collection.wants_regions
    with_regions = library.settings.regions if own is None else own
    return [kind for kind in kinds_of(encoder) if kind != "regions" or with_regions]


def is_settled(library: Library, collection: Collection) -> bool:
    """Whether the stores in use are the wanted ones, and none is left that should be deleted."""
    return collection.imported or (
        set(collection.stores_in_use) == set(wanted(library, collection, collection.encoder))
        and _worth_keeping(library, collection) == collection.stores
    )


def _worth_keeping(library: Library, collection: Collection) -> dict[str, Store]:
    """Only damage or the user's own choice deletes a store."""
    return {
        kind: store
        for kind, store in collection.stores.items()
        if library.has_whole_store(collection, kind)
        and (kind != "regions" or collection.wants_regions is not False)
    }


def settle(library: Library, collection_id: int) -> None:
    """Take stores into use or out of it."""
    if is_settled(library, library.collection(collection_id)):
        return
    rows = {kind: _rows_for(library, collection_id, kind) for kind in EXTRAS}
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        if is_settled(library, collection):
            return
        kept = _worth_keeping(library, collection)
        stores = {kind: store._replace(in_use=False) for kind, store in kept.items()}
        for kind in wanted(library, collection, collection.encoder):
            store = kept.get(kind) or Store(folders.new_store())
            covered = np.zeros(0, int)
            if kind in kept:
                covered = library.store_files(collection, kind).rows(store.held)
            stores[kind] = store._replace(
                lacking=len(np.setdiff1d(rows[kind], covered)), in_use=True
            )
        collection.stores = stores
        collection.extras_checked_for = collection.extras_problem = None
        remove_outdated_files(library, collection)


def rows_without(library: Library, collection: Collection, kind: str) -> set[int]:
    """The live rows that should have a record, and have none."""
    covered = library.store_files(collection, kind).rows(collection.stores[kind].held)
    return set(np.setdiff1d(_rows_for(library, collection.id, kind), covered).tolist())


def _rows_for(library: Library, collection_id: int, kind: str) -> np.ndarray:
    query = listed_images(collection_id).with_only_columns(Image.row)
    with library.database.read() as db:
        return in_bulk(db, query.where(IS_CLIP, IS_SHOWN) if EXTRAS[kind].only_clips else query)[0]


def remove_outdated_files(library: Library, collection: Collection) -> None:
    """Call it in the write transaction that read `collection`, so no store begins meanwhile."""
    current = {f"{kind}-{store.name}" for kind, store in collection.stores.items()}
    for kind in EXTRAS:
        for file in library.home(collection.id).glob(f"{kind}-*"):
            if file.name.partition(".")[0] not in current:
                with suppress(PermissionError):  # Windows keeps an open file until the next scan.
                    file.unlink()
