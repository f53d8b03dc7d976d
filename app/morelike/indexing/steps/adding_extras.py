"""Adds extras to the pictures that lack them, in one reading of each file.

New pictures get theirs in the same pass as their vector, in recording.py. The others have to be
read again. That work gives way to every scan, and the collection stays ready.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

from filelock import FileLock, Timeout

from morelike.errors import UserError, explain
from morelike.indexing.progress import Pace
from morelike.indexing.read.one_file import Picture
from morelike.indexing.read.readers import Job, Reader, in_commits, on_this_machine
from morelike.indexing.scan.reading_order import covering
from morelike.indexing.steps import derived_files, extras
from morelike.indexing.steps.recording import Superseded, store_extras
from morelike.library.extras import EXTRAS
from morelike.library.library import Library
from morelike.library.stacks import exposures
from morelike.library.tables import Collection, Image, listed_images
from morelike.names import counted
from morelike.storage import room
from morelike.storage.database import Transaction

_log = logging.getLogger(__name__)


def is_due(collection: Collection) -> bool:
    """After each scan, since that may have brought back a picture that lacks extras."""
    is_checked = collection.extras_checked_for == collection.requested_at
    return not collection.imported and collection.state == "ready" and not is_checked


class ExtrasAdder:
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
        lock = FileLock(self._library.settings.data_dir / "locks" / f"{self._id}.extras.lock")
        with suppress(Timeout, Superseded), lock.acquire(blocking=False):
            extras.settle(self._library, self._id)
            begun = self._library.collection(self._id)
            if begun.imported:
                return
            try:
                problem = self._add(begun)
                derived_files.renew(self._library, self._id)
            except UserError as error:
                problem = str(error)
            except OSError as error:
                problem = f"They could not be written ({explain(error)}). Make room on the disk."
            except Superseded:
                raise
            except Exception as error:
                _log.exception("Adding extras to collection %d failed", self._id)
                problem = f"Adding them met a fault in morelike: {error!r}."
            with self._updating(begun) as current:
                current.extras_checked_for, current.extras_problem = begun.requested_at, problem
                current.extras_seconds_left = None

    def _add(self, begun: Collection) -> str | None:
        """Return why some pictures still lack extras, if any do."""
        needs = {
            kind: extras.rows_without(self._library, begun, kind) for kind in begun.stores_in_use
        }
        lacking, pace, done = self._images_of(set().union(*needs.values())), Pace(), 0
        needs = {kind: rows & lacking.keys() for kind, rows in needs.items()}
        with self._updating(begun) as current:
            _note_lacking(current, needs)
            current.extras_checked_for = current.extras_problem = None
        if not (total := len(lacking)):
            return None
        kinds = tuple(kind for kind in EXTRAS if needs.get(kind))
        activity, unread = EXTRAS[kinds[0]].activity, []
        self._show(activity, done, total, None)
        while lacking:  # If a file cannot be read, a copy of it may serve in the next round.
            tried = {row: copies.pop() for row, copies in lacking.items()}
            with closing(self._read(begun, tried, kinds)) as stream:
                for some in in_commits(stream):
                    room.require(self._library.settings.data_dir)
                    found = {
                        row: {kind: records[kind] for kind in kinds if row in needs[kind]}
                        for row, records in some
                        if records
                    }
                    for rows in needs.values():
                        rows.difference_update(found)
                    pace.note(done := done + len(found), moment := time.monotonic())
                    left = pace.seconds_left(done, total, moment)
                    with self._updating(begun) as current:
                        store_extras(self._library, current, found)
                        _note_lacking(current, needs)
                        current.extras_seconds_left = left
                    self._show(activity, done, total, left)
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

    def _images_of(self, rows: set[int]) -> dict[int, list[Any]]:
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
        self, begun: Collection, images: Mapping[int, Any], kinds: tuple[str, ...]
    ) -> Generator[tuple[int, dict[str, bytes]], None, None]:
        """Yield each row with its records, or with none if its file does not show that picture."""
        by_path, library = {image.path: image for image in images.values()}, self._library
        paths, encoder = covering(by_path), library.encoder_for_query(begun)
        job = Job(begun.file, paths, encoder, (), library.settings, lambda *_: self._check(), kinds)
        with closing(self._reader(job)) as outcomes:
            for path, outcome in zip(paths, outcomes, strict=True):
                image, records = by_path[path], {}
                if isinstance(outcome, Picture) and outcome.content_hash == image.content_hash:
                    records = outcome.extras
                yield image.row, records

    def _check(self) -> None:
        if self._must_stop():
            raise Superseded

    @contextmanager
    def _updating(self, begun: Collection) -> Iterator[Collection]:
        self._check()
        with self._library.database.write() as db:
            yield _unless_superseded(db, begun)


def _unless_superseded(db: Transaction, begun: Collection) -> Collection:
    """A scan goes first, and may change which pictures lack extras."""
    current = db.get(Collection, begun.id)
    if current is None or current.state != "ready":
        raise Superseded
    if _task_of(current) != _task_of(begun):
        raise Superseded
    return current


def _task_of(collection: Collection) -> object:
    names = {kind: store.name for kind, store in collection.stores_in_use.items()}
    return names, collection.requested_at


def _note_lacking(collection: Collection, needs: Mapping[str, set[int]]) -> None:
    for kind, rows in needs.items():
        collection.set_store(kind, collection.stores[kind]._replace(lacking=len(rows)))
