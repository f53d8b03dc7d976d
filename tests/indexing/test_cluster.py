import json
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import distributed
import pytest

from morelike.errors import Unavailable
from morelike.indexing.manage import folders
from morelike.indexing.read import cluster
from morelike.indexing.read.readers import Job
from morelike.indexing.steps.adding_extras import ExtrasAdder
from tests.support import draw_digits, forget_looks, images_of, index, put, run, started, until


@contextmanager
def dask(program, *arguments):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--host", "127.0.0.1"]
    command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def cluster_of(folder, *options_of_each):
    """A scheduler's address, and its workers."""
    file = folder / "scheduler.json"
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", "--port", 0, "--scheduler-file", file))
        until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        common = (address, "--nthreads", 1, "--no-nanny", "--local-directory", folder)
        running = [stack.enter_context(dask("worker", *common, *own)) for own in options_of_each]
        with distributed.Client(address) as client:
            until(lambda: len(client.nthreads()) == len(running))
        yield address, running


@pytest.fixture
def workers(tmp_path):
    with cluster_of(tmp_path, (), ()) as found:
        yield found


def vectors_by_path(library, name):
    collection = library.collection_named(name)
    vectors = library.vector_file(collection).read(collection.rows)
    listed = images_of(library, collection)
    return [(image.path, vectors[image.row].tobytes()) for image in listed]


def test_workers_give_the_local_vectors_even_if_one_is_killed(library, folder, workers):
    address, (victim, _) = workers
    draw_digits(folder, 1000), put(folder, "broken.jpg", b"")
    index(library, folder, "local", "classic")
    local = vectors_by_path(library, "local")
    folders.remove(library, 1)  # Or it would lend its vectors.
    data_dir = library.settings.data_dir
    command = ("index", folder, "--name", "far", "--encoder", "classic", "--json")
    with started(*command, "--scheduler", address, data_dir=data_dir) as process:
        until(lambda: library.collections() and library.collection(2).rows)
        victim.kill()
        assert library.collection(2).rows < 1000
        assert process.wait() == 0, process.log.read_text()
        done = json.loads(process.out.read_text())
    assert (done["images"], done["encoded"], done["skipped"]) == (1000, 1000, 1)
    assert vectors_by_path(library, "far") == local


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")
def test_a_worker_that_cannot_see_the_folder_is_named(library, folder, workers, monkeypatch):
    put(folder, "only-here.png", 1)
    monkeypatch.chdir(folder)  # So this path leads to the folder in our process alone.
    root, encoder = Path("/proc/self/cwd"), library.encoder("pixels")
    job = Job(root.joinpath, ["only-here.png"], encoder, (), library.settings, lambda *_: None)
    with cluster.connected(workers[0]) as read, pytest.raises(Unavailable, match="cannot see only"):
        next(read(job))


def test_workers_with_too_little_memory_are_named_and_no_picture_is_blamed(
    library, folder, tmp_path, monkeypatch
):
    """Dask pauses a worker that is near its limit, and kills one that reaches it."""
    dies = b"import os, morelike.indexing.read.cluster as c; c._loaded = lambda _: os._exit(1)"
    dying = ("--memory-limit", 0, "--preload", put(tmp_path, "dies.py", dies))
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
    put(folder, "a.png", 1)
    job = Job(
        folder.joinpath, ["a.png"], library.encoder("pixels"), (), library.settings, lambda *_: None
    )
    with (
        cluster_of(tmp_path, dying, ("--memory-limit", "10MB")) as (address, _),
        distributed.Client(address) as client,
        cluster.connected(address) as read,
    ):
        until(
            lambda: "paused" in [w["status"] for w in client.scheduler_info()["workers"].values()]
        )
        for cause in ("loaded pixels died", "paused the workers"):
            with pytest.raises(Unavailable, match=f"{cause}.*--memory-limit"):
                next(read(job))


def test_a_scheduler_that_does_not_answer_changes_nothing(library, folder):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        done = run("index", folder, "--scheduler", address, data_dir=library.settings.data_dir)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and address in done.stderr
    assert library.collections() == []


def test_workers_add_the_looks_that_this_machine_gives(library, folder, workers):
    def looks():
        stored = library.stored(library.collection(1), "looks")
        return stored.records[stored.rows.argsort()].tobytes()

    index(library, draw_digits(folder, 10))
    local, _ = looks(), forget_looks(library, 1)
    with cluster.connected(workers[0]) as reader:
        ExtrasAdder(library, 1, reader).run()
    assert looks() == local
