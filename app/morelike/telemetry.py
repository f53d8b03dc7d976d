"""Turns off what our dependencies would report to their makers."""

import os

# Each library reads its variable once, while it is being imported.
_SWITCHES = (
    "ORT_DISABLE_TELEMETRY",  # ONNX Runtime.
    "HF_HUB_DISABLE_TELEMETRY",  # The model hub's client, its downloader, and transformers.
)


def turn_off() -> None:
    os.environ.update(dict.fromkeys(_SWITCHES, "1"))
