"""No dependency reports to its makers, even if the environment asks for it."""

import os
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient
from opentelemetry import trace

from morelike.web.application import create_app

# It stops the import of ONNX Runtime, so that a failing test sends nothing either.
WATCHING_THE_IMPORTS = """
import os, sys

class Watcher:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(os.environ["ORT_DISABLE_TELEMETRY"], flush=True)
            os._exit(0)

sys.meta_path.insert(0, Watcher())
import {module}
import huggingface_hub.constants as hub
print(hub.HF_HUB_DISABLE_TELEMETRY)
import onnxruntime
"""


@pytest.mark.parametrize("module", ["morelike.cli", "morelike.indexing.read.cluster"])
def test_commands_and_workers_turn_it_off_before_the_libraries_are_imported(module):
    turned_on = {"ORT_DISABLE_TELEMETRY": "0", "HF_HUB_DISABLE_TELEMETRY": "0"}
    turned_on |= {"DISABLE_TELEMETRY": "0", "DO_NOT_TRACK": "0"}
    script = WATCHING_THE_IMPORTS.format(module=module)
    said = subprocess.check_output([sys.executable, "-c", script], env=os.environ | turned_on)
    assert said.split() == [b"True", b"1"]


def test_the_server_tells_opentelemetry_nothing(library, monkeypatch):
    tracers = []

    class Provider(trace.TracerProvider):
        def get_tracer(self, name, *_, **__):
            tracers.append(name)
            return trace.NoOpTracer()

    monkeypatch.setattr(trace, "get_tracer_provider", Provider)
    with TestClient(create_app(library), base_url="http://localhost") as client:
        assert client.get("/api/v1/health").is_success
    assert tracers == []
