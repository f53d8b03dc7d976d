"""A stand-in for the Hugging Face hub on loopback, and an encoder whose model lies there."""

import hashlib
import http.server
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
from huggingface_hub import constants

from morelike.encoders import ENCODERS
from morelike.encoders.base import report_nothing
from morelike.encoders.checkpoint import WEIGHTS, Checkpoint
from tests.colours import Colours

# The hub's client hands a file on in pieces of this size. The stand-in pauses after the first.
FIRST_PIECE = constants.DOWNLOAD_CHUNK_SIZE
CONTENT = np.random.default_rng(0).bytes(FIRST_PIECE + 2_000_000)
SHA256 = hashlib.sha256(CONTENT).hexdigest()
CHECKPOINT = Checkpoint("fetched", "some/model", "a" * 40, {WEIGHTS: SHA256})


class Fetched(Colours):
    name = "fetched"

    def load(self, report=report_nothing):
        CHECKPOINT.verified(WEIGHTS, self._settings, report)


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        if self.server.refusals:
            self.send_error(self.server.refusals.pop(0))
            return
        self.send_response(200)
        self.send_header("X-Repo-Commit", CHECKPOINT.revision)
        self.send_header("ETag", SHA256)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()

    def do_GET(self):
        hub, start = self.server, int(self.headers.get("Range", "bytes=0-")[6:-1])
        hub.starts.append(start)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(hub.content) - start))
        self.end_headers()
        with suppress(ConnectionError):
            time.sleep(0.15)  # A progress bar shows nothing new any sooner.
            self.wfile.write(hub.content[start:FIRST_PIECE])
            if hub.breaks_off and not start:
                return
            hub.may_finish.wait()
            self.wfile.write(hub.content[FIRST_PIECE:])

    def log_message(self, *_):
        pass


@contextmanager
def standing_in(monkeypatch, cache):
    """The hub sends the model's first piece, and the rest once `may_finish` is set."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.starts, hub.may_finish = [], threading.Event()
        hub.content, hub.refusals, hub.breaks_off = CONTENT, [], False
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setitem(ENCODERS, Fetched.name, Fetched)
        # The child process reads the variables. This one has read them already.
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("MORELIKE_MODELS_DIR", raising=False)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.may_finish.set()
            hub.shutdown()
