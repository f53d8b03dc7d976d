"""The server's threads that index collections and watch their folders, and add extras."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from filelock import Timeout

from morelike.errors import UserError
from morelike.indexing.indexer import Indexer, Stopped
from morelike.indexing.read.readers import lower_priority
from morelike.indexing.steps import extras
from morelike.indexing.steps.adding_extras import ExtrasAdder, is_due
from morelike.indexing.watching import Watcher
from morelike.library.library import Library
from morelike.library.stacks import stacks
from morelike.library.tables import UNFINISHED, Collection
from morelike.storage.database import now

_log = logging.getLogger(__name__)
PATROL_SECONDS = 2
# A command-line process runs the scan that it asks for, so the server waits before taking it over.
_HEAD_START = timedelta(seconds=10)


class Background:
    """Indexes collections on request, and resumes any that a stopped process left unfinished."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._stop = threading.Event()
        self._lock = threading.Lock()
        self._threads: dict[int, threading.Thread] = {}
        self._asked: set[int] = set()  # The collections that a thread has yet to take up.
        self._watchers: dict[int, Watcher] = {}
        self._adder = threading.Thread()  # Adds extras, to one collection at a time.
        self._tried: set[int] = set()  # The collections that it has taken up since the start.
        self._patrol = threading.Thread(target=self._keep_patrolling, daemon=True)
        self._finder = threading.Thread(target=self._find_copies, daemon=True)

    def start(self) -> None:
        self._patrol.start()
        self._finder.start()

    def index(self, collection_id: int) -> None:
        with self._lock:
            self._asked.add(collection_id)
            if collection_id not in self._threads and not self._stop.is_set():
                thread = threading.Thread(target=self._work, args=(collection_id,), daemon=True)
                self._threads[collection_id] = thread
                thread.start()

    def stop(self) -> None:
        self._stop.set()
        with self._lock:
            threads = [self._patrol, self._finder, self._adder, *self._threads.values()]
            for watcher in self._watchers.values():
                watcher.stop.set()
                threads.append(watcher.thread)
        for thread in threads:
            if thread.is_alive():  # Some may never have been started.
                thread.join(timeout=5)

    def _keep_patrolling(self) -> None:
        asked_before = now()
        while not self._stop.is_set():
            with suppress(UserError):  # The database may be usable again next time.
                self._library.close_outdated_files()
                self._watch(collections := self._library.collections())
                for collection in collections:
                    if collection.state in UNFINISHED and collection.requested_at <= asked_before:
                        self.index(collection.id)
                self._schedule_extras(collections)
            self._stop.wait(PATROL_SECONDS)
            asked_before = now() - _HEAD_START

    def _find_copies(self) -> None:
        """Every scan ends with this, but a restore or an upgrade brings no signatures."""

        def stop_if_asked(*_: object) -> None:
            if self._stop.is_set():
                raise Stopped

        lower_priority()
        for collection in self._library.collections():
            if not collection.imported and not self._stop.is_set():
                with suppress(Stopped, UserError, OSError):  # The next scan or split does the rest.
                    stacks.find(self._library, collection.id, stop_if_asked)

    def _watch(self, collections: Sequence[Collection]) -> None:
        wanted = {c.id: c for c in collections if self._library.settings.watch and not c.imported}
        with self._lock:
            for id, watcher in list(self._watchers.items()):
                if id not in wanted or wanted[id].places != watcher.places:
                    self._watchers.pop(id).stop.set()
            for id, collection in wanted.items():
                if id not in self._watchers and not self._stop.is_set():
                    self._watchers[id] = Watcher(self._library, collection, self.index)
                    self._watchers[id].thread.start()

    def _work(self, collection_id: int) -> None:
        lower_priority()
        while self._take_request(collection_id):
            try:
                # The indexer stores a UserError's message in the collection, for the user to see.
                with suppress(Timeout, Stopped, UserError):
                    if self._library.collection(collection_id).state in UNFINISHED:
                        Indexer(self._library, collection_id, self._stop).run(wait=False)
                    self._schedule_extras(self._library.collections())
            except Exception:
                _log.exception("Indexing collection %d failed", collection_id)

    def _schedule_extras(self, collections: Sequence[Collection]) -> None:
        if unsettled := [c.id for c in collections if not extras.is_settled(self._library, c)]:
            for id in unsettled:
                extras.settle(self._library, id)
            collections = self._library.collections()
        with self._lock:
            # What went wrong before this start may have been put right since.
            retried = {c.id for c in collections if c.extras_problem} - self._tried
            due = [c.id for c in collections if is_due(c) or c.id in retried]
            if due and not self._adder.is_alive() and not self._must_wait(collections):
                self._tried.update(due)
                self._adder = threading.Thread(target=self._add_extras, args=(due,), daemon=True)
                self._adder.start()

    def _add_extras(self, collection_ids: Sequence[int]) -> None:
        def must_stop() -> bool:
            return self._must_wait(self._library.collections())

        lower_priority()
        for id in collection_ids:
            with suppress(UserError):  # The collection has been removed, or the database is away.
                ExtrasAdder(self._library, id, must_stop=must_stop).run()

    def _must_wait(self, collections: Sequence[Collection]) -> bool:
        """New pictures, of any collection, come before the extras of old ones."""
        return self._stop.is_set() or any(each.state in UNFINISHED for each in collections)

    def _take_request(self, collection_id: int) -> bool:
        """A request that comes while the thread is ending is not lost."""
        with self._lock:
            if collection_id in self._asked and not self._stop.is_set():
                self._asked.remove(collection_id)
                return True
            del self._threads[collection_id]
            return False
