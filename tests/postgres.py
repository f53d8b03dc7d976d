"""A real PostgreSQL of the tests' own, on loopback."""

import glob
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest


class Postgres:
    def __init__(self, programs, folder):
        self._programs, self._folder, self._numbers = programs, folder, itertools.count()
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--auth=trust", "--username=owner", "--encoding=UTF8", "--no-sync")
        # Only a user named "guarded" needs the right password.
        rules = Path(folder, "data/pg_hba.conf")
        rules.write_text(f"host all guarded 127.0.0.1/32 password\n{rules.read_text()}")

    def start(self):
        # Tests crash the server and never the machine, so its files need no syncing (-F).
        options = f"-F -h 127.0.0.1 -p {self._port} -k {self._folder}"
        self._run("pg_ctl", "start", "--options", options, "--log", f"{self._folder}/log")

    def stop(self):
        """As in a crash: the next start has to recover."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self, copy_of=None):
        """The URL of a database that is empty, or a copy of the one at another URL."""
        template = copy_of.rpartition("/")[2] if copy_of else "template1"
        server, name = (
            f"postgresql://owner:unsaid@127.0.0.1:{self._port}",
            f"d{next(self._numbers)}",
        )
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(
            command, check=True, user=self._user, cwd=self._folder, stdout=subprocess.DEVNULL
        )


@contextmanager
def running():
    found = [shutil.which("pg_ctl"), *glob.glob("/usr/lib/postgresql/*/bin/pg_ctl")]
    if not any(found) or os.name == "nt":
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(next(filter(None, found))).parent, folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()
