"""Runs simulated users in several processes, each with its own copy of the scratch library."""

import multiprocessing
import shutil
import signal
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from threadpoolctl import threadpool_limits

from morelike.bench.report import Run, Series, summarise
from morelike.errors import Unavailable
from morelike.library.library import Library
from morelike.settings import Settings

_library: Library  # A worker's own.


class User(Protocol):
    @property
    def checkpoints(self) -> list[int]: ...

    def run(self, library: Library) -> Run: ...


@dataclass(frozen=True)
class Runner:
    scratch: Library
    jobs: int
    progress: Callable[[str, int, int], None]

    def run(self, groups: dict[str, Sequence[User]]) -> list[Series]:
        """The figures do not depend on the number of jobs."""
        self.scratch.database.close()  # So that its file is whole, to be copied.
        total, done, found = sum(map(len, groups.values())), 0, []
        with tempfile.TemporaryDirectory(prefix="morelike-") as copies:
            pool = ProcessPoolExecutor(
                min(self.jobs, total),
                multiprocessing.get_context("spawn"),
                _open_copy,
                (self.scratch.settings, copies),
            )
            try:
                pending = {name: pool.map(_run, users) for name, users in groups.items()}
                for name, results in pending.items():
                    runs = []
                    for run in results:
                        runs.append(run)
                        self.progress(name, done := done + 1, total)
                    found.append(summarise(name, groups[name][0].checkpoints, runs))
            except BrokenProcessPool:
                raise Unavailable(
                    "A benchmark process died, perhaps for lack of memory or of room in the "
                    "temporary folder. Try fewer --jobs."
                ) from None
            finally:
                pool.shutdown(cancel_futures=True)
        return found


def _open_copy(settings: Settings, copies: str) -> None:
    global _library
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops us.
    threadpool_limits(1)
    folder = Path(tempfile.mkdtemp(dir=copies)) / "data"
    shutil.copytree(settings.data_dir, folder)
    _library = Library(settings.apart(folder))


def _run(user: User) -> Run:
    return user.run(_library)
