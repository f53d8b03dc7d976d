"""The server's threads that index collections and watch their folders."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from filelock import Timeout

from morelike.collections.tables import UNFINISHED, Collection
from morelike.errors import UserError
from morelike.index.library import Library
from morelike.ingest.indexing import Indexer, Stopped
from morelike.ingest.readers import give_way
from morelike.ingest.watching import Watcher
from morelike.storage.database import now

_log = logging.getLogger(__name__)
_PATROL_SECONDS = 2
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
        self._patrol = threading.Thread(target=self._keep_patrolling, daemon=True)

    def start(self) -> None:
        self._patrol.start()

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
            threads = [self._patrol, *self._threads.values()]
            for watcher in self._watchers.values():
                watcher.stop.set()
                threads.append(watcher.thread)
        for thread in threads:
            if thread.is_alive():  # The patrol may never have been started.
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
            self._stop.wait(_PATROL_SECONDS)
            asked_before = now() - _HEAD_START

    def _watch(self, collections: Sequence[Collection]) -> None:
        wanted = {c.id: c for c in collections if self._library.settings.watch and not c.imported}
        with self._lock:
            for id, watcher in list(self._watchers.items()):
                if id not in wanted or wanted[id].folder != watcher.folder:
                    self._watchers.pop(id).stop.set()
            for id, collection in wanted.items():
                if id not in self._watchers and not self._stop.is_set():
                    self._watchers[id] = Watcher(self._library, collection, self.index)
                    self._watchers[id].thread.start()

    def _work(self, collection_id: int) -> None:
        give_way()
        while self._take_request(collection_id):
            try:
                # The indexer stores a UserError's message in the collection, for the user to see.
                with suppress(Timeout, Stopped, UserError):
                    if self._library.collection(collection_id).state in UNFINISHED:
                        Indexer(self._library, collection_id, self._stop).run(wait=False)
            except Exception:
                _log.exception("Indexing collection %d failed", collection_id)

    def _take_request(self, collection_id: int) -> bool:
        """A request that comes while the thread is ending is not lost."""
        with self._lock:
            if collection_id in self._asked and not self._stop.is_set():
                self._asked.remove(collection_id)
                return True
            del self._threads[collection_id]
            return False
