"""Reads files on a Dask cluster's workers, with the same code as on this machine.

Workers only decode and encode. Dask schedules them, and gives a lost worker's files to another.
"""

import logging
import os
import socket
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from morelike import __version__
from morelike.encoders import encoder_named
from morelike.encoders.base import Encoder
from morelike.errors import Unavailable, UserError
from morelike.indexing.read import one_file
from morelike.indexing.read.one_file import NoPicture, Picture
from morelike.indexing.read.readers import Job, Reader, started_ahead
from morelike.names import escape
from morelike.settings import load_settings

_CONNECT_SECONDS = 10
SECONDS_WITHOUT_WORKERS = 60
_AHEAD_PER_THREAD = 8
_LEAST_AHEAD = 64  # Keeps enough files queued for workers that join later.
_RESUME_HINT = "The same command then carries on from here."
# Dask's default is a share of the machine's memory for each thread, which may not hold a model.
_MEMORY_HINT = "Start the workers with “--memory-limit 4GB” or more, on machines that have it."

_encoder_lock = threading.Lock()


@contextmanager
def connected(address: str) -> Iterator[Reader]:
    try:
        import distributed
    except ImportError:
        raise UserError("--scheduler needs morelike's cluster extra. Install it.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # We report failures ourselves.
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception:  # The exception's type depends on what is wrong with the address.
        raise Unavailable(
            f"No Dask scheduler answers at {address}. Check that one runs there, and give its "
            "address as tcp://HOST:8786."
        ) from None
    try:
        yield lambda job: _read_on(client, job)
    finally:
        client.close()


def _read_on(client: Any, job: Job) -> Generator[Picture | NoPicture, None, None]:
    from distributed import KilledWorker

    about = (job.encoder.name, f"{__version__} {job.encoder.revision}", job.settings.max_megapixels)

    def start(path: str) -> Any:
        file = job.file_of(path)
        return client.submit(_read_in_worker, file, *about, job.only_extras, pure=False)

    job.report("Waiting for the workers", 0, 0)
    try:
        most = max(_AHEAD_PER_THREAD * _wait_for_threads(client), _LEAST_AHEAD)
        _try_the_model(client, job.encoder.name)
        for path, future in started_ahead(job.paths, start, most):
            try:
                outcome = _result(client, future)
            except KilledWorker:
                outcome = NoPicture("Each worker that read it died, perhaps for lack of memory.")
            yield _check_visible(job, path, outcome)
    except UserError:
        raise
    except Exception as error:  # Dask raises many exception types, including its workers' own.
        raise Unavailable(
            f"The cluster failed ({error!r:.200}). Check that its scheduler runs, and that each "
            f"worker has morelike {__version__}. {_RESUME_HINT}"
        ) from error


def _try_the_model(client: Any, encoder_name: str) -> None:
    """If the model itself kills the workers, no picture must be blamed for it."""
    from distributed import KilledWorker

    try:
        _result(client, client.submit(_load_in_worker, encoder_name, pure=False))
    except KilledWorker:
        raise Unavailable(
            f"Each worker that loaded {encoder_name} died, perhaps for lack of memory. "
            f"{_MEMORY_HINT} {_RESUME_HINT}"
        ) from None


def _wait_for_threads(client: Any) -> int:
    """Wait until the cluster has a worker that takes work, and return how many threads do."""
    deadline = time.monotonic() + SECONDS_WITHOUT_WORKERS
    while True:
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        if threads := sum(each["nthreads"] for each in workers if each["status"] == "running"):
            return threads
        if time.monotonic() > deadline:
            fault = "The scheduler has no workers. Start some."
            if any(each["status"] == "paused" for each in workers):
                fault = f"Dask has paused the workers at their memory limit. {_MEMORY_HINT}"
            raise Unavailable(f"{fault} {_RESUME_HINT}")
        time.sleep(0.5)


def _result(client: Any, future: Any) -> Any:
    while True:
        with suppress(TimeoutError):
            return future.result(timeout=5)
        _wait_for_threads(client)


def _check_visible(job: Job, path: str, outcome: Picture | NoPicture | str) -> Picture | NoPicture:
    """A host name means that a worker could not see the file. Raise if this machine can see it."""
    if not isinstance(outcome, str):
        return outcome
    if os.access(file := job.file_of(path), os.R_OK):
        raise Unavailable(
            f"The worker on {outcome} cannot see {escape(file.name)} in {escape(file.parent)}. "
            "Mount the folder at that same path on every worker, for its user to read. "
            f"{_RESUME_HINT}"
        )
    return NoPicture("The file is gone, or cannot be read.")


def _read_in_worker(
    file: Path,
    encoder_name: str,
    release: str,
    max_megapixels: float,
    only_extras: tuple[str, ...],
) -> Picture | NoPicture | str:
    """Read one file. If this worker cannot see it, return the worker's host name instead."""
    if not os.access(file, os.R_OK):
        return socket.gethostname()
    _load_in_worker(encoder_name)
    encoder = _loaded(encoder_name)
    if (own := f"{__version__} {encoder.revision}") != release:
        raise Unavailable(
            f"The worker on {socket.gethostname()} has morelike and model {own}, not {release}. "
            "Install the same on every machine."
        )
    return one_file.read(file, encoder, (), max_megapixels, only_extras)


def _load_in_worker(encoder_name: str) -> None:
    try:
        with _encoder_lock:
            _loaded(encoder_name)
    except UserError as error:
        raise Unavailable(f"On the worker on {socket.gethostname()}: {error}") from None


@cache
def _loaded(name: str) -> Encoder:
    encoder = encoder_named(name)(load_settings())
    encoder.load()
    return encoder
