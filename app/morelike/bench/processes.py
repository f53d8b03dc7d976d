"""Runs simulated users in several processes, each with its own copy of the scratch library."""

import multiprocessing
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path
from typing import Any

from morelike.bench.data import Labelled
from morelike.bench.loop import User, simulate
from morelike.bench.report import Run, Series, summarise
from morelike.errors import Unavailable
from morelike.library.library import Library
from morelike.settings import Settings

Groups = Mapping[str, Sequence[User[Any]]]  # Each is one row of the table.
Progress = Callable[[str, int, int], None]

_library: Library  # A worker's own.


def simulate_all(groups: Groups, data: Labelled, jobs: int, progress: Progress) -> Iterator[Series]:
    data.library.database.close()  # So that its file is whole, to be copied.
    total, done, work = sum(map(len, groups.values())), 0, partial(_simulate, data.collection_id)
    with tempfile.TemporaryDirectory(prefix="morelike-") as copies:
        pool = ProcessPoolExecutor(
            min(jobs, total),
            multiprocessing.get_context("spawn"),
            _open_copy,
            (data.library.settings, copies),
        )
        try:
            pending = {name: pool.map(work, users) for name, users in groups.items()}
            for name, results in pending.items():
                runs = []
                for run in results:
                    runs.append(run)
                    progress(name, done := done + 1, total)
                first = groups[name][0]
                answers = [first.head_start + count for count in first.pace.checkpoints]
                yield summarise(name, first.learner, answers, runs)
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


def _simulate(collection_id: int, user: User[Any]) -> Run:
    return simulate(user, _library, collection_id)
