"""The client's tests talk to a real server, which has a token and lies below a path prefix."""

import socket
import threading

import pytest
import uvicorn

from morelike import Client
from morelike.web.application import create_app

TOKEN, PREFIX = "never-in-a-notebook", "/pictures"


@pytest.fixture
def server(library, routes):
    """Its address. It runs in this process, so that it starts at once and knows `colours`."""
    changes = {"token": TOKEN, "path_prefix": PREFIX}
    library.settings = type(library.settings)(**dict(library.settings) | changes)
    app = create_app(library)
    routes[:] = app.router.routes[:] = routes or app.router.routes
    running = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=running.run, args=([listener],))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}{PREFIX}"
        thread.start()
        yield url
        running.should_exit = True
        thread.join()


@pytest.fixture
def notebook(server):
    return Client(server, TOKEN)


@pytest.fixture
def collection(notebook, digits):
    return notebook.collection(digits)
