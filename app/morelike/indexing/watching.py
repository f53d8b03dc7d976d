"""Watches a collection's folders, and asks for a scan when they differ from what is stored.

The system's events only say when to look. They can be lost, and a network share sends none for
what other machines write, so they are also looked at from time to time.
"""

import logging
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

import watchfiles
from filelock import FileLock, Timeout

from morelike.errors import NotFound, UserError
from morelike.indexing.manage import folders
from morelike.indexing.read.readers import lower_priority
from morelike.indexing.scan import surveying
from morelike.indexing.scan.files import WHEN_AWAY, is_hidden
from morelike.library.library import Library
from morelike.library.tables import UNFINISHED, Collection
from morelike.names import escape
from morelike.storage.database import fetch

_log = logging.getLogger(__name__)
TICK_MILLISECONDS = 200
_LONGEST_DELAY = 10.0  # Seconds from an event to a look, though more events keep coming.
SECONDS_BETWEEN_LOOKS = 60.0
SECONDS_BETWEEN_TRIES = 5.0
# A large or slow folder is looked at less often: the pause is this many times the last look.
_PAUSE_AFTER_EVENTS, _PAUSE_WITHOUT_EVENTS = 2, 50
# Linux takes one watch for each folder in any case. Naming them leaves out what a scan leaves out.
_WATCHES_EACH_FOLDER = sys.platform == "linux"
_AWAY = "The folder is gone, empty or unreadable now. It is watched again as soon as it is back."


class Watcher:
    """Of several servers on one data folder, one watches, and another takes over when it ends."""

    def __init__(
        self, library: Library, collection: Collection, index: Callable[[int], None]
    ) -> None:
        self.places = collection.places
        self.stop = threading.Event()
        self.thread = threading.Thread(target=self._run, daemon=True)
        self._library, self._id, self._index = library, collection.id, index
        self._roots = [folder.root for folder in collection.folders]
        self._folders = [*map(str, self._roots)]  # Those that the last look went through.
        self._look_took = 0.0
        self._deafness: str | None = None  # Why no events come.

    def _run(self) -> None:
        lower_priority()
        lock = FileLock(self._library.settings.data_dir / "locks" / f"{self._id}.watch.lock")
        while not self.stop.is_set():
            try:
                with suppress(Timeout), lock.acquire(blocking=False):
                    self._watch()
            except NotFound:
                return
            except UserError as error:  # The database may be usable again next time.
                _log.warning("Collection %d is not being watched: %s", self._id, error)
            except Exception:
                _log.exception("Watching collection %d failed", self._id)
            self.stop.wait(SECONDS_BETWEEN_TRIES)

    def _watch(self) -> None:
        while not self.stop.is_set():
            collection = self._library.collection(self._id)
            # Work that failed or was stopped waits for the user, whose page says so.
            if collection.state in UNFINISHED or (collection.failure and not _was_away(collection)):
                self.stop.wait(surveying.QUIET_SECONDS)
                continue
            # Each round listens afresh before it looks, so that no change slips between the two.
            with closing(self._ticks()) as ticks:
                if next(ticks, None) is not None:
                    self._wait(ticks, self._look(collection))
        self._note(None)

    def _ticks(self) -> Generator[bool, None, None]:
        """Several times a second, whether anything has happened that a scan would see."""
        self._deafness = None
        roots = [str(root) for root in self._roots if str(root) in self._folders]
        try:
            for events in watchfiles.watch(
                *(self._folders if _WATCHES_EACH_FOLDER else roots),
                recursive=not _WATCHES_EACH_FOLDER,
                watch_filter=None,  # With a filter, events that it drops would hold up the ticks.
                stop_event=self.stop,
                step=TICK_MILLISECONDS,
                rust_timeout=TICK_MILLISECONDS,
                yield_on_timeout=True,
                force_polling=False,
                ignore_permission_denied=False,  # True would hide every other failure too.
            ):
                yield any(self._matters(Path(path)) for _, path in events)
        except (OSError, RuntimeError, ValueError) as error:
            self._deafness = escape(str(error)).partition(" about [")[0].rstrip(".")
            yield True
            while not self.stop.wait(TICK_MILLISECONDS / 1000):
                yield False

    def _matters(self, path: Path) -> bool:
        root = next(filter(path.is_relative_to, self._roots), None)
        if root is None:  # It lies in a folder that a link leads to.
            return not is_hidden(path.name)
        own = (self._library.settings.data_dir, self._library.settings.cache_dir)
        if any(path.is_relative_to(each) and each.is_relative_to(root) for each in own):
            return False
        return not any(map(is_hidden, path.relative_to(root).parts))

    def _wait(self, ticks: Iterator[bool], seconds: float) -> None:
        """For that long, or until events have come and ceased again."""
        began = time.monotonic()
        due = latest = began + seconds
        for happened in ticks:
            now = time.monotonic()
            if happened:
                latest = min(latest, now + _LONGEST_DELAY)
                due = min(now + surveying.QUIET_SECONDS, latest)
            if now >= max(due, began + _PAUSE_AFTER_EVENTS * self._look_took):
                return

    def _look(self, collection: Collection) -> float:
        """Ask for a scan if one is needed. Return the seconds until the next look."""
        began = time.monotonic()
        found = surveying.survey(self._library, collection, patient=True)
        if len(found.away) == len(collection.folders):
            folders.note_away(self._library, collection, found.away)
            self._note(_AWAY)
            return SECONDS_BETWEEN_TRIES
        self._look_took = time.monotonic() - began
        # A scan notes which folders are away, and does what had to wait for one that is back.
        were_away = {folder.id for folder in collection.folders if folder.problem}
        is_due = found.has_changes or _was_away(collection) or were_away != found.away.keys()
        if is_due and folders.request_by_watcher(self._library, collection):
            self._index(self._id)
        if found.found.folders != self._folders:
            self._folders = found.found.folders
            return 0
        self._note(self._deafness and _without_events(self._deafness))
        if found.is_waiting:
            return surveying.QUIET_SECONDS
        least = SECONDS_BETWEEN_TRIES if found.away else SECONDS_BETWEEN_LOOKS
        return max(least, _PAUSE_WITHOUT_EVENTS * self._look_took)

    def _note(self, problem: str | None) -> None:
        if self._library.collection(self._id).watch_problem != problem:
            with self._library.database.write() as db:
                collection = fetch(db, Collection, self._id)
                collection.watch_problem = problem
            if problem:
                _log.warning("“%s”: %s", collection.name, problem)


def _was_away(collection: Collection) -> bool:
    return WHEN_AWAY in (collection.failure or "")


def _without_events(reason: str) -> str:
    text = f"Changes in the folder are noticed only after a minute or more ({reason})."
    if "watch limit" in reason:
        return f"{text} To see them at once, raise fs.inotify.max_user_watches with sysctl."
    if "open files" in reason:
        return f"{text} To see them at once, raise fs.inotify.max_user_instances with sysctl."
    return text
