"""Keeps a collection's generation fit for its vectors, and removes the files that are outdated."""

import shutil
from collections.abc import Callable
from contextlib import suppress

from morelike.indexing.steps.recording import Superseded, updating
from morelike.indexing.steps.reencoding import DRAFTS
from morelike.library.library import Library
from morelike.library.stacks import copies
from morelike.library.tables import Collection
from morelike.library.vectors import generations


def prepare(
    library: Library, collection: Collection, report: Callable[[float], None], *, last: bool = True
) -> None:
    """`last` says that the scan has ended, so that nothing remains to be done for this version."""
    home, current = library.home(collection.id), library.collection(collection.id)
    if current.store != collection.store:
        raise Superseded
    structure = generations.load(home, current)
    if structure is None or current.prepared_version != current.version:
        live, generation, extended = library.live_rows(collection.id), None, False
        if len(live):
            vectors = library.vector_file(current).read(current.rows)
            if structure and generations.still_serves(structure, current.rows, live):
                generation = current.generation
                extended = generations.extend(home, current, structure, vectors)
            else:
                report(0)
                generation = generations.make(home, current, vectors, live, report)
        with updating(library, collection) as (_, current):
            current.generation = generation
            current.version += extended  # So that open catalogs are assembled again.
            if last:
                current.prepared_version = current.version
    del structure  # It holds the files of a generation that may be removed now.
    _remove_outdated_files(library, current)


def _remove_outdated_files(library: Library, collection: Collection) -> None:
    home = library.home(collection.id)
    library.close_outdated_files()  # A server in another process does so on patrol.
    for folder in home.glob("generation-*"):
        if folder.name != collection.generation:
            shutil.rmtree(folder, ignore_errors=True)
    current = (library.vector_file(collection).path, copies.file_of(library, collection))
    for file in (*home.glob("vectors-*"), *home.glob("signatures-*"), *home.glob(DRAFTS)):
        if file not in current:
            with suppress(PermissionError):
                file.unlink()
