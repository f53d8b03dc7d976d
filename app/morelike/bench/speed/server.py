"""A real server in a process of its own, and a client that keeps its connection."""

import http.client
import json
import re
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from morelike.bench.speed.timing import COMMAND
from morelike.errors import Unavailable
from morelike.web.shapes import API


class Server:
    def __init__(self, port: int, process_id: int) -> None:
        self._port, self.process_id = port, process_id
        self.reconnect()

    def reconnect(self) -> None:
        """The server closes a connection that lies idle."""
        self._connection = http.client.HTTPConnection("127.0.0.1", self._port)

    def close(self) -> None:
        self._connection.close()

    def raw(self, method: str, route: str, body: object = None) -> bytes:
        content = None if body is None else json.dumps(body).encode()
        self._connection.request(method, API + route, content, {"Content-Type": "application/json"})
        reply = self._connection.getresponse()
        if reply.status >= 400:
            raise Unavailable(f"The timed server refused {route}: {reply.read().decode()}")
        return reply.read()

    def get(self, route: str) -> Any:
        return json.loads(self.raw("GET", route))

    def post(self, route: str, body: object) -> Any:
        return json.loads(self.raw("POST", route, body))


@contextmanager
def serving(env: dict[str, str]) -> Iterator[Server]:
    command = [*COMMAND, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            assert process.stderr is not None
            if not (port := re.search(r"127.0.0.1:(\d+)", line := process.stderr.readline())):
                raise Unavailable(f"The timed server did not start: {line}")
            with closing(Server(int(port[1]), process.pid)) as server:
                yield server
        finally:
            process.terminate()
