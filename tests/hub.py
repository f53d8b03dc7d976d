"""A stand-in for the Hugging Face hub on loopback, and an encoder whose model lies there."""

import hashlib
import http.server
import threading
from contextlib import contextmanager, suppress

import huggingface_hub
import numpy as np
from huggingface_hub import constants

from morelike.encoders import ENCODERS
from morelike.encoders.base import report_nothing
from morelike.encoders.checkpoint import WEIGHTS, Checkpoint
from tests.colours import Colours

CONTENT = np.random.default_rng(0).bytes(4_000_000)
CHECKPOINT = Checkpoint("fetched", "some/model", "a" * 40, hashlib.sha256(CONTENT).hexdigest())


class Fetched(Colours):
    name = "fetched"

    def load(self, report=report_nothing):
        CHECKPOINT.verify(CHECKPOINT.file(WEIGHTS, self._settings, report))


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.refuses:
            self.server.refused = True
            self.send_error(403)
        elif self.path == f"/some/model/resolve/{CHECKPOINT.revision}/{WEIGHTS}":
            self.send_response(302)  # As the hub sends large files on to its storage.
            self.send_header("Location", "/storage")
            self.end_headers()
        elif self.path == "/storage":
            self._send_model(self.server)

    def _send_model(self, hub):
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        hub.starts.append(asked)
        start = asked if hub.takes_ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.end_headers()
        with suppress(ConnectionError):
            middle = max(start, len(CONTENT) // 2)
            self.wfile.write(CONTENT[start:middle])
            if hub.breaks_off and not asked:
                return
            hub.may_finish.wait()
            self.wfile.write(CONTENT[middle:])

    def log_message(self, *_):
        pass


@contextmanager
def standing_in(monkeypatch, cache):
    """The hub sends half of the model, and the rest once `may_finish` is set."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.starts, hub.may_finish = [], threading.Event()
        hub.refuses, hub.breaks_off, hub.takes_ranges = False, False, True
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setitem(ENCODERS, Fetched.name, Fetched)
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        assert huggingface_hub.hf_hub_url("a/b", "c").startswith(hub.url), "it would leave loopback"
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("MORELIKE_MODELS_DIR", raising=False)
        huggingface_hub.close_session()
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.may_finish.set()
            hub.shutdown()
            huggingface_hub.close_session()
