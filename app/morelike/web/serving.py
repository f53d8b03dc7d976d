"""Runs the web application on a socket."""

import importlib
import socket
from contextlib import suppress

import uvicorn

from morelike.index.library import Library
from morelike.web.factory import create_app
from morelike.web.request_log import RequestLog
from morelike.web.templating import compile_templates


def serve_until_interrupted(library: Library, listener: socket.socket, log_requests: bool) -> None:
    app = RequestLog(create_app(library)) if log_requests else create_app(library)
    # Do now what the first user would otherwise wait for.
    compile_templates()
    for module in ("scipy.linalg", "scipy.special"):
        importlib.import_module(module)
    config = uvicorn.Config(app, log_level="warning", access_log=False, proxy_headers=False)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
