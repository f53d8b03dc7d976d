"""A real server, in a process of its own."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from morelike.bench.speed.timing import COMMAND
from morelike.client import Client, ClientError
from morelike.errors import Unavailable


@contextmanager
def serving(env: dict[str, str]) -> Iterator[tuple[Client, int]]:
    """Gives a client of the server, and the id of its process."""
    command = [*COMMAND, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            assert process.stderr is not None
            if not (url := re.search(r"http://[^/]+", line := process.stderr.readline())):
                raise Unavailable(f"The timed server did not start: {line}")
            yield Client(url[0]), process.pid
        except ClientError as error:
            raise Unavailable(f"A request to the timed server failed: {error}") from None
        finally:
            process.terminate()
