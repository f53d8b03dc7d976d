"""Reads many files at once, on this machine's cores. cluster.py does the same on other machines."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Container, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from morelike.encoders.base import Encoder, Report
from morelike.indexing.read import one_file
from morelike.indexing.read.one_file import NoPicture, Picture
from morelike.settings import Settings

_NICENESS = 10  # Not the maximum of 19, at which indexing would almost stop on a busy machine.
SECONDS_BETWEEN_COMMITS = 1.0
_Pending = TypeVar("_Pending")
_Read = TypeVar("_Read")


@dataclass(frozen=True)
class Job:
    file_of: Callable[[str], Path]  # See Collection.file.
    # Each is taken only shortly before it is read.
    paths: Iterable[str]
    encoder: Encoder
    known_hashes: Container[str]
    settings: Settings
    report: Report
    only_extras: tuple[str, ...] = ()  # See one_file.read.


# Gives each file's outcome, in the order of the job's paths.
Reader = Callable[[Job], Generator[Picture | NoPicture, None, None]]


def lower_priority() -> None:
    """Lower this thread's priority, so that searches stay quick while it works."""
    if sys.platform == "linux":  # Elsewhere, this would slow the whole process.
        # Start from the main thread's value: this one may have inherited a raised niceness.
        niceness = os.getpriority(os.PRIO_PROCESS, os.getpid()) + _NICENESS
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), niceness)


def on_this_machine(job: Job) -> Generator[Picture | NoPicture, None, None]:
    def read(path: str) -> Picture | NoPicture:
        file, largest = job.file_of(path), job.settings.max_megapixels
        return one_file.read(file, job.encoder, job.known_hashes, largest, job.only_extras)

    if one_file.needs_model(job.encoder, job.only_extras):
        job.encoder.load(job.report)
    pool = ThreadPoolExecutor(job.settings.workers, "encode", lower_priority)
    try:
        for _, future in started_ahead(
            job.paths, lambda path: pool.submit(read, path), 4 * job.settings.workers
        ):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def started_ahead(
    paths: Iterable[str], start: Callable[[str], _Pending], most: int
) -> Iterator[tuple[str, _Pending]]:
    """Yield each path with its started job. At most `most` are pending, to limit memory use."""
    ahead: deque[tuple[str, _Pending]] = deque()
    for path in paths:
        ahead.append((path, start(path)))
        if len(ahead) >= most:
            yield ahead.popleft()
    while ahead:
        yield ahead.popleft()


def in_commits(stream: Iterator[_Read], largest: int = 200) -> Iterator[list[_Read]]:
    """Gather what has been read, so that it is stored about once a second."""
    some: list[_Read] = []
    began = time.monotonic()
    for each in stream:
        some.append(each)
        if len(some) >= largest or time.monotonic() - began > SECONDS_BETWEEN_COMMITS:
            yield some
            some, began = [], time.monotonic()
    if some:
        yield some
