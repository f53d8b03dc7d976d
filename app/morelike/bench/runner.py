"""Runs simulated users in several processes, each with its own copy of the scratch library."""

import multiprocessing
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from morelike.bench.report import Run, Series, summarise
from morelike.errors import Unavailable, UserError
from morelike.library.library import Library
from morelike.settings import Settings

_library: Library  # A worker's own.


class User(Protocol):
    @property
    def checkpoints(self) -> list[int]: ...

    @property
    def learner(self) -> str: ...

    def run(self, library: Library) -> Run: ...


@dataclass
class Runner:
    scratch: Library
    jobs: int
    progress: Callable[[str, int, int], None]
    cut_short_by: BaseException | None = None

    def run(self, groups: dict[str, Sequence[User]]) -> list[Series]:
        """A fault or Ctrl-C leaves the groups that were finished. `jobs` changes no figure."""
        found = []
        try:
            for series in self._each(groups):
                found.append(series)
        except (UserError, KeyboardInterrupt) as error:
            if not found:
                raise
            self.cut_short_by = error
        return found

    def _each(self, groups: dict[str, Sequence[User]]) -> Iterator[Series]:
        self.scratch.database.close()  # So that its file is whole, to be copied.
        total, done = sum(map(len, groups.values())), 0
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
                    first = groups[name][0]
                    yield summarise(name, first.learner, first.checkpoints, runs)
            except BrokenProcessPool:
                raise Unavailable(
                    "A benchmark process died, perhaps for lack of memory or of room in the "
                    "temporary folder. Try fewer --jobs."
                ) from None
            finally:
                pool.shutdown(cancel_futures=True)


def _open_copy(settings: Settings, copies: str) -> None:
    global _library
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops us.
    folder = Path(tempfile.mkdtemp(dir=copies)) / "data"
    shutil.copytree(settings.data_dir, folder)
    _library = Library(settings.apart(folder))


def _run(user: User) -> Run:
    return user.run(_library)
