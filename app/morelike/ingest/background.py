"""The server's indexing threads."""

import logging
import threading
from contextlib import suppress
from datetime import timedelta

from filelock import Timeout

from morelike.collections.tables import UNFINISHED
from morelike.errors import UserError
from morelike.index.library import Library
from morelike.ingest.indexing import Indexer, Stopped
from morelike.ingest.readers import give_way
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
        self._patrol = threading.Thread(target=self._keep_patrolling, daemon=True)

    def start(self) -> None:
        self._patrol.start()

    def index(self, collection_id: int) -> None:
        with self._lock:
            self._threads = {id: t for id, t in self._threads.items() if t.is_alive()}
            if collection_id not in self._threads and not self._stop.is_set():
                thread = threading.Thread(target=self._work, args=(collection_id,), daemon=True)
                self._threads[collection_id] = thread
                thread.start()

    def stop(self) -> None:
        self._stop.set()
        with self._lock:
            threads = [self._patrol, *self._threads.values()]
        for thread in threads:
            if thread.is_alive():  # The patrol may never have been started.
                thread.join(timeout=5)

    def _keep_patrolling(self) -> None:
        asked_before = now()
        while not self._stop.is_set():
            with suppress(UserError):  # The database may be usable again next time.
                self._library.close_outdated_files()
                for collection in self._library.collections():
                    if collection.state in UNFINISHED and collection.requested_at <= asked_before:
                        self.index(collection.id)
            self._stop.wait(_PATROL_SECONDS)
            asked_before = now() - _HEAD_START

    def _work(self, collection_id: int) -> None:
        give_way()
        try:
            # The indexer stores a UserError's message in the collection, where the user sees it.
            with suppress(Timeout, Stopped, UserError):
                Indexer(self._library, collection_id, self._stop).run(wait=False)
        except Exception:
            _log.exception("Indexing collection %d failed", collection_id)
