"""One network of a model on ONNX Runtime: converted once, and loaded when first needed."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from morelike.encoders.base import Report, Vector, report_nothing
from morelike.encoders.checkpoint import WEIGHTS, Checkpoint
from morelike.encoders.graph import INPUT
from morelike.settings import Settings
from morelike.storage.files import write_whole


class Tower:
    def __init__(
        self, name: str, checkpoint: Checkpoint, build: Callable[[Path], bytes], settings: Settings
    ) -> None:
        """`name` keys the cached graph, so it must change whenever `build` does."""
        self._path = settings.cache_dir / f"{name}-{checkpoint.revision[:12]}.onnx"
        self._checkpoint = checkpoint
        self._build = build
        self._settings = settings
        self._lock = threading.Lock()
        self._session: Any = None

    def load(self, report: Report = report_nothing) -> None:
        with self._lock:
            if self._session is None:
                self.convert(report)
                self._session = _open(self._path)

    def run(self, tokens: np.ndarray) -> Vector:
        """The unit-length output for one input of shape (tokens, width)."""
        self.load()
        output = self._session.run(None, {INPUT: tokens})[0].ravel()
        return output / np.linalg.norm(output)

    def convert(self, report: Report) -> None:
        if self._path.exists():
            return
        weights = self._checkpoint.file(WEIGHTS, self._settings, report)
        report(f"Setting up the {self._checkpoint.encoder} model", 0, 0)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._path.with_suffix(".lock")):
            if not self._path.exists():
                self._checkpoint.verify(weights)
                write_whole(self._path, self._build(weights))


def _open(path: Path) -> Any:
    import onnxruntime  # Slow to import, and most commands never need it.

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The indexer runs a picture on each core.
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def patches(pixels: np.ndarray, side: int) -> np.ndarray:
    """Cut (height, width, 3) into rows of shape (3 · side²), in a patch convolution's order."""
    across = len(pixels) // side
    tiles = pixels.reshape(across, side, across, side, 3).transpose(0, 2, 4, 1, 3)
    return tiles.reshape(across**2, -1).astype(np.float32, copy=False)
