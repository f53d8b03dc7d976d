"""Keeps a collection's stores of extras in step with the settings, and replaces damaged ones."""

from contextlib import suppress

from morelike.indexing.manage import folders
from morelike.library.extras import EXTRAS, kinds_of
from morelike.library.library import Library
from morelike.library.tables import Collection, Store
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
    live = len(library.live_rows(collection_id))
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        if is_settled(library, collection):
            return
        kept = _worth_keeping(library, collection)
        stores = {kind: store._replace(in_use=False) for kind, store in kept.items()}
        for kind in wanted(library, collection, collection.encoder):
            store = kept.get(kind) or Store(folders.new_store())
            stores[kind] = store._replace(lacking=max(live - store.held, 0), in_use=True)
        collection.stores = stores
        collection.extras_checked_for = collection.extras_problem = None
        remove_outdated_files(library, collection)


def remove_outdated_files(library: Library, collection: Collection) -> None:
    """Call it in the write transaction that read `collection`, so no store begins meanwhile."""
    current = {f"{kind}-{store.name}" for kind, store in collection.stores.items()}
    for kind in EXTRAS:
        for file in library.home(collection.id).glob(f"{kind}-*"):
            if file.name.partition(".")[0] not in current:
                with suppress(PermissionError):  # Windows keeps an open file until the next scan.
                    file.unlink()
