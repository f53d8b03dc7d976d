"""Brings a collection up to date: scan its folders, encode what changed, prepare a generation."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial

import sqlalchemy as sa

from morelike.encoders.base import Encoder
from morelike.errors import Conflict, NotFound, Unavailable, UserError, explain
from morelike.indexing.manage import folders, import_drafts
from morelike.indexing.progress import Progress
from morelike.indexing.read.one_file import NoPicture, Picture
from morelike.indexing.read.readers import Job, Reader, in_commits, on_this_machine
from morelike.indexing.scan import moved_folder
from morelike.indexing.scan.changes import Changes, Known, Unread, compare
from morelike.indexing.scan.reading_order import Queue
from morelike.indexing.scan.surveying import survey
from morelike.indexing.steps import derived_files, extras, preparing
from morelike.indexing.steps.borrowing import borrowed
from morelike.indexing.steps.edited_files import Originals
from morelike.indexing.steps.recording import (
    Result,
    Superseded,
    record_changes,
    record_results,
    record_scan,
    unless_superseded,
    updating,
)
from morelike.indexing.steps.reencoding import reencode
from morelike.indexing.steps.reserved_ids import reserve
from morelike.indexing.steps.stale_metadata import refresh
from morelike.library.images import in_bulk
from morelike.library.library import Library
from morelike.library.stacks import exposures, stacks
from morelike.library.tables import IS_UNLISTED, MAY_BE_MISREAD, STOPPED, Collection, Image
from morelike.storage import room
from morelike.storage.database import in_parts

LARGEST_COMMIT = 200
_MOST_UNPREPARED = 20_000
_PREPARING = "Working out which pictures belong together (%)"


class Stopped(Exception):
    """The program is ending. The next run carries on from the last commit."""


class Indexer:
    def __init__(
        self,
        library: Library,
        collection_id: int,
        stop: threading.Event | None = None,
        reader: Reader = on_this_machine,
    ) -> None:
        self.encoded = 0
        self._library = library
        self._id = collection_id
        self._stop = stop or threading.Event()
        self._reader = reader
        self._progress = Progress(library, collection_id)

    def run(self, *, wait: bool = True) -> None:
        """Work until the collection is ready. If another indexer has it, wait or raise Timeout."""
        with self._library.lock(self._id).acquire(blocking=wait):
            try:
                collection = self._library.collection(self._id)
                while collection.state != "ready":
                    if collection.is_stopped:
                        raise Conflict(STOPPED)
                    with suppress(Superseded):
                        self._attempt(collection)
                    collection = self._library.collection(self._id)
            except NotFound:
                shutil.rmtree(self._library.home(self._id), ignore_errors=True)
                raise

    def _attempt(self, collection: Collection) -> None:
        try:
            if collection.imported:
                import_drafts.finish_update(self._library, collection)
                refresh(self._library, collection, partial(self._report, collection))
            else:
                self._check_vectors(collection)
                extras.settle(self._library, self._id)
                self._update_images(collection)
                self._note_inodes(collection)
            with updating(self._library, collection) as (_, current):
                current.state = "preparing"
            self._prepare(collection)
            derived_files.renew(self._library, self._id)
            if not collection.imported:
                stacks.find(self._library, self._id, partial(self._report, collection))
        except (Stopped, Superseded):
            raise
        except UserError as error:
            self._finish(collection, str(error))
            raise
        except OSError as error:
            message = (
                f"Indexing could not write its results ({explain(error)}). Check that the data "
                "folder's disk has room, then scan again. Nothing is lost."
            )
            self._finish(collection, message)
            raise Unavailable(message) from error
        except Exception as error:
            self._finish(collection, f"Indexing met a fault in morelike: {error!r}.")
            raise
        self._finish(collection, None)

    def _finish(self, collection: Collection, failure: str | None) -> None:
        with updating(self._library, collection) as (_, current):
            if current.requested_at != collection.requested_at:
                raise Superseded  # Someone asked for a scan after ours began.
            current.state = "failed" if failure else "ready"
            current.failure, current.activity = failure, None
            if not failure:
                current.index_first = current.arriving_from = None
            extras.remove_outdated_files(self._library, current)

    def _report(self, collection: Collection, activity: str, done: int = 0, total: int = 0) -> None:
        """All long work reports its progress, so this is also where it is broken off."""
        if self._stop.is_set():
            raise Stopped
        if self._progress.report(activity, done, total):
            room.require(self._library.settings.data_dir)
            with self._library.database.read() as db:
                unless_superseded(db, collection)

    def _check_vectors(self, collection: Collection) -> None:
        """If the vectors are lost, or not of the wanted encoder, replace them and start over."""
        encoder, file = self._encoder(collection), self._library.vector_file(collection)
        is_outdated = collection.encoding != f"{encoder.name} {encoder.revision}"
        has_vectors = collection.rows and file.holds(collection.rows)
        if is_outdated and has_vectors:
            self._reencode(collection, encoder)
        elif is_outdated or (collection.rows and not has_vectors):
            with updating(self._library, collection) as (db, current):
                folders.start_vectors_afresh(db, current, encoder.name)
        else:
            if collection.rows == 0:
                file.create(encoder.dimensions, encoder.name, encoder.revision)
            return
        raise Superseded

    def _reencode(self, collection: Collection, encoder: Encoder) -> None:
        with self._library.database.read() as db:
            folders.require_files_in(db, collection, collection.folders)
        self._scan(collection)  # So that moved files are found. New ones wait for the new encoder.
        report = partial(self._report, collection)
        self.encoded += reencode(self._library, collection, encoder, self._reader, report)

    def _update_images(self, collection: Collection) -> None:
        self._index(collection)
        if refresh(self._library, collection, partial(self._report, collection)):
            self._index(collection)
        current = self._library.collection(self._id)
        has_changed = current.version != current.prepared_version
        if has_changed and (pairs := exposures.new_pairs(self._library, self._id)):
            record_changes(self._library, collection, pairs)
            if any(each["row"] is None for each in pairs):
                self._index(collection)

    def _note_inodes(self, collection: Collection) -> None:
        for folder in self._library.collection(self._id).folders:
            if folder.problem is None:
                with self._library.database.read() as db:
                    sample = moved_folder.sample_of(db, collection, folder)
                inodes = moved_folder.inodes_in(folder.root, [file.path for file in sample])
                with updating(self._library, collection) as (_, current):
                    current.change_folder(folder.id, inodes=inodes)

    def _encoder(self, collection: Collection) -> Encoder:
        assert collection.encoder is not None
        return self._library.encoder(collection.next_encoder or collection.encoder)

    def _index(self, collection: Collection) -> None:
        """A file that has gone since the scan is not skipped. Another scan looks for it."""
        failed = set[str]()
        while put_off := self._read_changes(collection, failed):
            failed |= put_off

    def _read_changes(self, collection: Collection, failed: set[str]) -> set[str]:
        """Return the paths that were put off. One that `failed` before is so only if it is gone."""
        put_off = set[str]()
        changes, files = self._scan(collection)
        unread = {each.file.path: each for each in changes.to_read}
        reserved = reserve(self._library, collection, list(unread))
        self._borrow(collection, unread, reserved, files)
        if not unread:
            return put_off
        encoder, report = self._encoder(collection), partial(self._report, collection)
        columns = (Image.content_hash, Image.row, Image.fingerprint)
        stored = sa.select(*columns).where(
            Image.collection_id == self._id,
            *(column.is_not(None) for column in columns),
            # A new copy must not take a wrong vector.
            Image.stale.is_(None) | Image.stale.not_in(MAY_BE_MISREAD),
        )
        with self._library.database.read() as db:
            contents, rows, marks = in_bulk(db, stored)
        indexed = dict(zip(contents, zip(rows.tolist(), marks.tolist(), strict=True), strict=True))

        queue, done, unprepared = Queue(unread), files - len(unread), 0
        originals = Originals(self._library, self._id, indexed)

        def paired(outcomes: Iterator[Picture | NoPicture]) -> Iterator[Result]:
            for outcome in outcomes:
                file, candidates = unread[queue.handed_out.popleft()]
                if self._stop.is_set():
                    raise Stopped
                if isinstance(outcome, NoPicture) and (
                    (outcome.may_pass and file.path not in failed)
                    or not os.path.exists(collection.file(file.path))
                ):
                    put_off.add(file.path)
                    continue
                id = originals.find(outcome, candidates) if isinstance(outcome, Picture) else None
                yield Result(file, candidates, outcome, id, reserved.get(file.path))

        def report_and_reorder() -> None:
            report("Reading pictures", done, files)
            queue.put_first(self._library.collection(self._id).index_first)

        report_and_reorder()
        job = Job(collection.file, queue, encoder, indexed, self._library.settings, report)
        with closing(self._reader(job)) as outcomes:
            for results in in_commits(paired(outcomes), LARGEST_COMMIT):
                record_results(self._library, collection, results, indexed)
                self.encoded += sum(
                    isinstance(each.outcome, Picture) and each.outcome.vector is not None
                    for each in results
                )
                done += len(results)
                # Else a search during a long first run would have ever more rows to go through.
                if (unprepared := unprepared + len(results)) > max(_MOST_UNPREPARED, done // 10):
                    self._prepare(collection, last=False)
                    unprepared = 0
                report_and_reorder()
        return put_off

    def _borrow(
        self,
        collection: Collection,
        unread: dict[str, Unread],
        reserved: dict[str, int],
        files: int,
    ) -> None:
        """Store the files that another collection holds, and take them off `unread`."""
        for some in in_commits(borrowed(self._library, collection, unread), LARGEST_COMMIT):
            # Their sidecars may have changed since the other collection was scanned.
            results = [Result(f, [], read, None, reserved.get(f.path), "tags") for f, read in some]
            record_results(self._library, collection, results, {})
            for file, _ in some:
                del unread[file.path]
            self._report(collection, "Copying from another collection", files - len(unread), files)

    def _scan(self, collection: Collection) -> tuple[Changes, int]:
        """What has changed, and how many files may be pictures."""
        self._report(collection, "Looking for pictures")
        found = survey(self._library, collection, patient=collection.asked_by_watcher)
        folders.note_away(self._library, collection, found.away)
        if len(found.away) == len(collection.folders):
            raise Unavailable(next(iter(found.away.values())))
        # Most files are as they were. Only the rest need to be compared with care.
        columns = sa.select(*(getattr(Image, name) for name in Known._fields))
        unlisted = (Image.collection_id == self._id) & ~Image.guest & IS_UNLISTED
        with self._library.database.read() as db:
            known = [
                Known(*image)
                for which in (unlisted, *map(Image.id.in_, in_parts(found.unmatched)))
                for image in db.execute(columns.where(which))
                if image.missing or not found.is_away(collection, image.path)
            ]
        changes = compare(collection.file, found.unread, known)
        record_scan(self._library, collection, found, changes)
        return changes, len(found.found.entries) - found.passed_over

    def _prepare(self, collection: Collection, *, last: bool = True) -> None:
        def report(share: float) -> None:
            self._report(collection, _PREPARING, round(100 * share), 100)

        preparing.prepare(self._library, collection, report, last=last)
