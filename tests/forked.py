"""Runs the command in a process of its own, forked from one that has already imported it.

Importing takes seconds, and the tests run some hundred commands and servers.
"""

import multiprocessing
import os
import sys

AVAILABLE = sys.platform == "linux"
# After the commands come the libraries that they import only when they first need them.
_IMPORTED_ONCE = [
    *(f"morelike.cli.{module}" for module in ("serve", "apply", "bench", "upkeep", "search")),
    "alembic.command",
    "scipy.linalg",
    "scipy.sparse",
    "scipy.special",
    "faiss",
    "sklearn.svm",
    "psycopg",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
]


class Process:
    """The part of subprocess.Popen that the tests use."""

    def __init__(self, arguments, env, cwd, outputs):
        forks = multiprocessing.get_context("forkserver")
        forks.set_forkserver_preload(_IMPORTED_ONCE)
        self._process = forks.Process(target=_as_the_command, args=(arguments, env, cwd, outputs))
        self._process.start()
        self.pid = self._process.pid
        self.terminate, self.kill = self._process.terminate, self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self.poll()


def _as_the_command(arguments, env, cwd, outputs):
    from morelike.cli import main

    for descriptor, output in enumerate(outputs, 1):
        os.dup2(os.open(output, os.O_WRONLY), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["morelike", *arguments]
    main()
