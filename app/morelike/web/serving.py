"""Runs the web application on a socket."""

import gc
import importlib
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from morelike.library.library import Library
from morelike.web.application import create_app
from morelike.web.request_log import RequestLog
from morelike.web.templating import compile_templates


def serve_until_interrupted(library: Library, listener: socket.socket, log_requests: bool) -> None:
    _warm_up(plain := create_app(library))
    app = RequestLog(plain) if log_requests else plain
    config = uvicorn.Config(app, log_level="warning", access_log=False, proxy_headers=False)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _warm_up(app: FastAPI) -> None:
    """Do now what the first user would otherwise wait for."""
    compile_templates()
    importlib.import_module("scipy.special")
    for route in app.routes:  # FastAPI compiles a router when it first tries to match it.
        route.matches({"type": "http", "method": "GET", "path": "/no/such/page", "headers": []})
    gc.freeze()  # Else each full collection goes through all that has been imported.
