"""Runs the Hugging Face hub's client in a child process, since a call of it cannot be cancelled."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

_TICK_SECONDS = 0.2

# Called often, even while no byte comes, with the bytes so far and their total (0 if unknown).
# What it raises cancels the download.
Tick = Callable[[int, int], None]


class DownloadFailed(Exception):
    """The message names the cause."""


def download(repository: str, revision: str, name: str, tick: Tick) -> None:
    """Fetch one file into the hub's cache."""
    command = [sys.executable, "-P", "-m", __name__, repository, revision, name]
    # The hub's other downloader runs outside Python, where it would not see the signal to stop.
    env = os.environ | {"HF_HUB_DISABLE_XET": "1"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env
    ) as child:
        assert child.stdout
        latest = deque[dict[str, Any]]([{}], maxlen=1)
        reader = threading.Thread(target=latest.extend, args=[map(json.loads, child.stdout)])
        reader.start()
        try:
            while reader.is_alive():
                tick(latest[0].get("done", 0), latest[0].get("total", 0))
                reader.join(_TICK_SECONDS)
        except BaseException:
            child.terminate()
            reader.join()
            raise
    if child.returncode:
        raise DownloadFailed(latest[0].get("cause", "the download was interrupted"))


def _in_the_child(repository: str, revision: str, name: str) -> None:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Progress(tqdm):  # type: ignore[misc]
        def display(self, *_: object, **__: object) -> None:
            print(json.dumps({"done": self.n, "total": self.total or 0}), flush=True)

    # An exit that unwinds lets the client remove its partial file.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        hf_hub_download(repository, name, revision=revision, tqdm_class=Progress)
    except Exception as error:  # The client raises many types, often around the telling one.
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        print(json.dumps({"cause": cause[:300]}))
        sys.exit(1)


if __name__ == "__main__":
    _in_the_child(*sys.argv[1:])
