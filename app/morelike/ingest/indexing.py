"""Brings a collection up to date: scan its folder, encode what changed, prepare a generation."""

import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress

import sqlalchemy as sa

from morelike.collections.tables import Collection, Image, PassedOver, listed_images
from morelike.encoders.base import Encoder
from morelike.errors import NotFound, Unavailable, UserError, explain
from morelike.index import generations
from morelike.index.library import Library
from morelike.ingest import drafts, folders, moves
from morelike.ingest.changes import Changes, Known, compare
from morelike.ingest.edits import Originals
from morelike.ingest.progress import Progress
from morelike.ingest.readers import Job, Reader, on_this_machine
from morelike.ingest.reading import NoPicture, Picture
from morelike.ingest.recording import (
    Result,
    Superseded,
    pair_raw_files,
    record_results,
    record_scan,
    updating,
)
from morelike.ingest.scanning import WHEN_AWAY, File, scan
from morelike.storage.database import in_parts

_SECONDS_BETWEEN_COMMITS = 1.0
_LARGEST_COMMIT = 200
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
                    with suppress(Superseded):
                        self._attempt(collection)
                    collection = self._library.collection(self._id)
            except NotFound:
                shutil.rmtree(self._library.home(self._id), ignore_errors=True)
                raise

    def _attempt(self, collection: Collection) -> None:
        try:
            if collection.imported:
                drafts.finish_update(self._library, collection)
            else:
                self._check_vectors(collection)
                self._index(collection)
                if pair_raw_files(self._library, collection):
                    self._index(collection)
                self._note_inodes(collection)
            with updating(self._library, collection) as (_, current):
                current.state = "preparing"
            self._prepare(collection)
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

    def _check_vectors(self, collection: Collection) -> None:
        encoder, file = self._encoder(collection), self._library.vector_file(collection)
        lost = collection.rows and not file.holds(collection.rows)
        if lost or collection.encoder_revision != encoder.revision:
            if collection.rows and not lost:
                self._progress.report(f"Loading the new revision of {encoder.name}")
                folders.require_means_to_encode(
                    self._library, collection, collection.root, encoder.name
                )
            with updating(self._library, collection) as (db, current):
                folders.start_vectors_afresh(db, current, encoder.name)
            raise Superseded
        if collection.rows == 0:
            file.create(encoder.dimensions, encoder.name, encoder.revision)

    def _note_inodes(self, collection: Collection) -> None:
        with self._library.database.read() as db:
            sample = moves.sample_of(db, collection)
        inodes = moves.inodes_in(collection.root, [file.path for file in sample])
        with updating(self._library, collection) as (_, current):
            current.inodes = inodes

    def _encoder(self, collection: Collection) -> Encoder:
        assert collection.encoder is not None
        return self._library.encoder(collection.encoder)

    def _index(self, collection: Collection) -> None:
        self._progress.report("Looking for pictures")
        changes, files = self._scan(collection)
        if not changes.to_read:
            return
        encoder = self._encoder(collection)
        with self._library.database.read() as db:
            stored = db.execute(
                sa.select(Image.content_hash, Image.row, Image.fingerprint).where(
                    Image.collection_id == self._id
                )
            )
            indexed = {
                content: (row, mark)
                for content, row, mark in stored
                if content and row is not None and mark is not None
            }

        paths, settings = [file.path for file, _ in changes.to_read], self._library.settings
        done, unprepared = files - len(paths), 0
        originals = Originals(self._library, self._id, indexed)

        def paired(outcomes: Iterator[Picture | NoPicture]) -> Iterator[Result]:
            for (file, candidates), outcome in zip(changes.to_read, outcomes, strict=True):
                if self._stop.is_set():
                    raise Stopped
                id = originals.find(outcome, candidates) if isinstance(outcome, Picture) else None
                yield Result(file, candidates, outcome, id)

        self._progress.report("Reading pictures", done, files)
        job = Job(collection.root, paths, encoder, indexed, settings, self._progress.report)
        with closing(self._reader(job)) as outcomes:
            for results in _in_commits(paired(outcomes)):
                record_results(self._library, collection, results, indexed)
                self.encoded += sum(
                    isinstance(outcome, Picture) and outcome.vector is not None
                    for _, _, outcome, _ in results
                )
                done += len(results)
                # Else a search during a long first run would have ever more rows to go through.
                if (unprepared := unprepared + len(results)) > max(_MOST_UNPREPARED, done // 10):
                    self._prepare(collection)
                    unprepared = 0
                self._progress.report("Reading pictures", done, files)

    def _scan(self, collection: Collection) -> tuple[Changes, int]:
        """What has changed, and how many files may be pictures."""
        settings = self._library.settings
        found = scan(collection.root, collection.excludes, [settings.data_dir, settings.cache_dir])
        present = listed_images(self._id).with_only_columns(
            Image.path, Image.size, Image.mtime_ns, Image.id
        )
        others_of = sa.select(*(getattr(Image, name) for name in Known._fields))
        with self._library.database.read() as db:
            # Most files are as they were. Only the rest need to be compared with care.
            stored = {row[:3]: row[3] for row in db.connection().execute(present).all()}
            had_pictures = bool(stored)
            changed = [file for file in found.files if stored.pop(file, None) is None]
            unlisted = (
                (Image.collection_id == self._id)
                & ~Image.guest
                & (Image.missing | Image.row.is_(None))
            )
            ids = list(stored.values())
            known = [
                Known(*image)
                for which in (unlisted, *(Image.id.in_(part) for part in in_parts(ids)))
                for image in db.execute(others_of.where(which))
            ]
            passed = db.execute(
                sa.select(
                    *(getattr(PassedOver, name) for name in (*File._fields, "id", "reason"))
                ).where(PassedOver.collection_id == self._id)
            )
            passed_over = passed.all()
        if not found.files and (had_pictures or any(not image.missing for image in known)):
            raise Unavailable(f"The folder {collection.folder} is empty now. {WHEN_AWAY}")
        # Skipped pictures are tried again each time; files known to be something else are not.
        others = {file[:3]: file.id for file in passed_over if file.reason is None}
        unchanged = {others[file] for file in changed if file in others}
        changes = compare(collection.root, [file for file in changed if file not in others], known)
        outdated = [file.id for file in passed_over if file.id not in unchanged]
        record_scan(self._library, collection, changes, found.problems, outdated)
        return changes, len(found.files) - len(unchanged)

    def _prepare(self, collection: Collection) -> None:
        home = self._library.home(self._id)
        current = self._library.collection(self._id)
        if current.store != collection.store:
            raise Superseded

        def report(share: float) -> None:
            if self._stop.is_set():
                raise Stopped
            self._progress.report(_PREPARING, round(100 * share), 100)

        generation = current.generation if generations.is_sound(home, current) else None
        if generation is None or current.prepared_version != current.version:
            # Files that were only touched, moved or copied leave the rows as they were.
            live = self._library.live_rows(self._id)
            if len(live) == 0:
                generation = None
            elif not (
                generation and generations.was_made_from(home, generation, current.rows, live)
            ):
                report(0)
                vectors = self._library.vector_file(current).read(current.rows)
                generation = generations.make(home, current, vectors, live, report)
            with updating(self._library, collection) as (_, current):
                current.generation, current.prepared_version = generation, current.version
        self._library.close_outdated_files()  # A server in another process does so on patrol.
        for folder in home.glob("generation-*"):
            if folder.name != current.generation:
                shutil.rmtree(folder, ignore_errors=True)
        for file in home.glob("vectors-*"):
            if file != self._library.vector_file(current).path:
                with suppress(PermissionError):
                    file.unlink()


def _in_commits(stream: Iterator[Result]) -> Iterator[list[Result]]:
    results: list[Result] = []
    began = time.monotonic()
    for result in stream:
        results.append(result)
        if len(results) >= _LARGEST_COMMIT or time.monotonic() - began > _SECONDS_BETWEEN_COMMITS:
            yield results
            results, began = [], time.monotonic()
    if results:
        yield results
