"""Writes the files that are worked out from a collection's extras, so that requests need not.

Each is named KIND-STORE.*, and is removed with its store, or with the generation that it lies in.
"""

from filelock import FileLock

from morelike.library import frames, looks, plain_measures
from morelike.library.library import Library


def renew(library: Library, collection_id: int) -> None:
    """Called after each scan, and after extras have been added. Often nothing has changed."""
    with FileLock(library.settings.data_dir / "locks" / f"{collection_id}.derived.lock"):
        collection = library.collection(collection_id)
        plain_measures.renew_copy(library, collection)
        looks.renew(library, collection)
        frames.renew(library, collection)
