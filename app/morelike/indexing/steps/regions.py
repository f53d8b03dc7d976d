"""Turns a collection's regions on and off, and adds them to the pictures that lack them.

Pictures that are indexed while regions are on get theirs in the same pass, in recording.py. The
others have to be encoded again. That work gives way to every scan, and the collection stays ready.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from morelike.encoders import has_regions
from morelike.errors import UserError, explain
from morelike.indexing.manage import folders
from morelike.indexing.progress import Pace
from morelike.indexing.read.one_file import Picture
from morelike.indexing.read.readers import Job, Reader, in_commits, on_this_machine
from morelike.indexing.scan.reading_order import covering
from morelike.indexing.steps.recording import Superseded, store_regions
from morelike.library.library import Library
from morelike.library.stacks import exposures
from morelike.library.tables import Collection, Image, listed_images
from morelike.names import counted
from morelike.storage.database import Transaction, fetch

_log = logging.getLogger(__name__)
_ACTIVITY = "Adding regions, so that searches find small things"


def choose(library: Library, collection_id: int, wanted: bool) -> None:
    """The choice is remembered, and overrides the setting. Turning them off frees the disk."""
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        folders.check_regions(collection, None, wanted)
        collection.wants_regions = wanted
    settle(library, collection_id)


def is_wanted(library: Library, collection: Collection, encoder: str | None) -> bool:
    own = collection.wants_regions
    return has_regions(encoder) and (library.settings.regions if own is None else own)


def is_settled(library: Library, collection: Collection) -> bool:
    """Whether it has whole region files if it should have any, and else none."""
    if collection.imported:
        return True
    is_on = is_wanted(library, collection, collection.encoder)
    if collection.regions_store is None:
        return not is_on and not (
            collection.unused_regions_store and collection.wants_regions is False
        )
    return is_on and library.whole_region_files(collection) is not None


def settle(library: Library, collection_id: int) -> None:
    """Take regions into use or out of it. Only damage or the user's own choice deletes them."""
    if is_settled(library, library.collection(collection_id)):
        return
    live = library.live_rows(collection_id)
    with library.database.write() as db:
        collection = fetch(db, Collection, collection_id)
        if is_settled(library, collection):
            return
        store = collection.regions_store or collection.unused_regions_store
        is_on = is_wanted(library, collection, collection.encoder)
        collection.regions_store, collection.unused_regions_store = store, None
        if collection.wants_regions is False or not library.whole_region_files(collection):
            folders.forget_regions(collection)
        if is_on:
            collection.regions_store = collection.regions_store or folders.new_store()
            collection.regions_lacking = max(len(live) - collection.regions_held, 0)
            collection.regions_checked_for = None
        else:
            collection.regions_store, collection.unused_regions_store = (
                None,
                collection.regions_store,
            )
        remove_outdated_files(library, collection)


def remove_outdated_files(library: Library, collection: Collection) -> None:
    """Call it in the write transaction that read `collection`, so no store begins meanwhile."""
    current = f"regions-{collection.regions_store or collection.unused_regions_store}"
    for file in library.home(collection.id).glob("regions-*"):
        if file.stem != current:
            with suppress(PermissionError):  # Windows keeps an open file. The next scan removes it.
                file.unlink()


def is_due(collection: Collection) -> bool:
    """After each scan, since that may have brought back a picture that lacks regions."""
    is_on = collection.regions_store is not None and not collection.imported
    is_checked = collection.regions_checked_for == collection.requested_at
    return is_on and collection.state == "ready" and not is_checked


class RegionAdder:
    def __init__(
        self,
        library: Library,
        collection_id: int,
        reader: Reader = on_this_machine,
        must_stop: Callable[[], bool] = lambda: False,
        show: Callable[[str, int, int, float | None], None] = lambda *_: None,
    ) -> None:
        self._library, self._id, self._reader = library, collection_id, reader
        self._must_stop, self._show = must_stop, show

    def run(self) -> None:
        """Return at once if another process is at it. A failure is stored in the collection."""
        lock = FileLock(self._library.settings.data_dir / "locks" / f"{self._id}.regions.lock")
        with suppress(Timeout, Superseded), lock.acquire(blocking=False):
            settle(self._library, self._id)
            begun = self._library.collection(self._id)
            if begun.regions_store is None or begun.imported:
                return
            try:
                problem = self._add(begun)
            except UserError as error:
                problem = str(error)
            except OSError as error:
                problem = f"They could not be written ({explain(error)}). Make room on the disk."
            except Superseded:
                raise
            except Exception as error:
                _log.exception("Adding regions to collection %d failed", self._id)
                problem = f"Adding them met a fault in morelike: {error!r}."
            with self._updating(begun) as current:
                current.regions_checked_for, current.regions_problem = begun.requested_at, problem
                current.regions_seconds_left = None

    def _add(self, begun: Collection) -> str | None:
        """Return why some pictures still lack regions, if any do."""
        lacking, pace, done = self._lacking(begun), Pace(), 0
        with self._updating(begun) as current:
            current.regions_lacking, current.regions_problem = len(lacking), None
            current.regions_checked_for = None
        if not (total := len(lacking)):
            return None
        self._show(_ACTIVITY, done, total, None)
        unread = []
        while lacking:  # If a file cannot be read, a copy of it may serve in the next round.
            tried = {row: copies.pop() for row, copies in lacking.items()}
            with closing(self._read(begun, tried)) as stream:
                for some in in_commits(stream):
                    found = {row: record for row, record in some if record}
                    pace.note(done := done + len(found), moment := time.monotonic())
                    left = pace.seconds_left(done, total, moment)
                    with self._updating(begun) as current:
                        store_regions(self._library, current, found)
                        current.regions_lacking, current.regions_seconds_left = total - done, left
                    self._show(_ACTIVITY, done, total, left)
                    for row in found:
                        del lacking[row]
            unread += [tried[row].path for row, copies in lacking.items() if not copies]
            lacking = {row: copies for row, copies in lacking.items() if copies}
        if not unread:
            return None
        return (
            f"The files of {counted(len(unread), 'picture')}, such as {min(unread)}, have changed "
            "or gone, or are only in the cloud. Bring them back, and scan the collection again."
        )

    def _lacking(self, collection: Collection) -> dict[int, list[Any]]:
        """The images of each live row that has no regions."""
        covered = self._library.region_files(collection).rows(collection.regions_held)
        rows = set(np.setdiff1d(self._library.live_rows(self._id), covered).tolist())
        found = defaultdict(list)
        if rows:
            # A RAW file that shares a JPEG's row has other pixels than those of that row.
            own = listed_images(self._id).where(exposures.IS_SHOWN)
            with self._library.database.read() as db:
                for image in db.execute(
                    own.with_only_columns(Image.row, Image.path, Image.content_hash)
                ):
                    if image.row in rows:
                        found[image.row].append(image)
        return found

    def _read(
        self, begun: Collection, images: Mapping[int, Any]
    ) -> Generator[tuple[int, bytes | None], None, None]:
        """Yield each row with its record, or with None if its file does not show that picture."""
        by_path, library = {image.path: image for image in images.values()}, self._library
        paths, encoder = covering(by_path), library.encoder_for_query(begun)
        job = Job(begun.root, paths, encoder, (), library.settings, lambda *_: self._check())
        with closing(self._reader(job)) as outcomes:
            for path, outcome in zip(paths, outcomes, strict=True):
                image, record = by_path[path], None
                if isinstance(outcome, Picture) and outcome.content_hash == image.content_hash:
                    record = outcome.regions
                yield image.row, record

    def _check(self) -> None:
        if self._must_stop():
            raise Superseded

    @contextmanager
    def _updating(self, begun: Collection) -> Iterator[Collection]:
        self._check()
        with self._library.database.write() as db:
            yield _unless_superseded(db, begun)


def _unless_superseded(db: Transaction, begun: Collection) -> Collection:
    """A scan goes first, and may change which pictures lack regions."""
    current = db.get(Collection, begun.id)
    if current is None or current.state != "ready":
        raise Superseded
    if (current.regions_store, current.requested_at) != (begun.regions_store, begun.requested_at):
        raise Superseded
    return current
