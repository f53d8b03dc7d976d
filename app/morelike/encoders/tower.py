"""A model's vision or text network on ONNX Runtime: converted once, loaded when first needed."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from morelike.encoders.base import Report, report_nothing
from morelike.encoders.checkpoint import WEIGHTS, Checkpoint
from morelike.encoders.graph import INPUT
from morelike.errors import Unavailable
from morelike.lazy import lazy
from morelike.settings import Settings
from morelike.storage.files import write_whole

_GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")

# Builds an ONNX graph from the weights file. The flag keeps all weights as floats, not 8-bit.
Build = Callable[[Path, bool], bytes]


class Tower:
    def __init__(self, name: str, checkpoint: Checkpoint, build: Build, settings: Settings) -> None:
        """`name` keys the cached graph, so it must change whenever `build` does."""
        self._name = f"{name}-{checkpoint.revision[:12]}"
        self._checkpoint = checkpoint
        self._build = build
        self._settings = settings
        self._lock = threading.Lock()
        self._session: Any = None

    @lazy
    def _gpu(self) -> str | None:
        return None if self._settings.device == "cpu" else gpu_provider()

    @property
    def path(self) -> Path:
        return self._settings.cache_dir / f"{self._name}{'-float' if self._gpu else ''}.onnx"

    @property
    def needs_download(self) -> bool:
        is_converted = any(self._settings.cache_dir.glob(f"{self._name}*.onnx"))
        return not is_converted and self._checkpoint.needs_download(self._settings)

    def load(self, report: Report = report_nothing) -> None:
        if self._session is None:
            self.convert(report)  # Outside the lock, so that whoever waits for it can still cancel.
            with self._lock:
                self._session = self._session or _open(self.path, self._gpu)

    def run(self, tokens: np.ndarray) -> np.ndarray:
        """The unit-length vectors, (vectors, width), for one input of shape (tokens, width)."""
        return self.run_fully(tokens)[0]

    def run_fully(self, tokens: np.ndarray) -> list[np.ndarray]:
        """Those, and then any other outputs that the graph has."""
        self.load()
        # DirectML takes one call at a time.
        with self._lock if self._gpu == "DmlExecutionProvider" else nullcontext():
            vectors, *others = self._session.run(None, {INPUT: tokens})
        return [vectors / np.linalg.norm(vectors, axis=1, keepdims=True), *others]

    def convert(self, report: Report) -> None:
        if self.path.exists():
            return
        weights = self._checkpoint.verified(WEIGHTS, self._settings, report)
        report(f"Setting up the {self._checkpoint.encoder} model", 0, 0)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            if not self.path.exists():
                write_whole(self.path, self._build(weights, self._gpu is not None))


def _runtime() -> Any:
    try:
        import onnxruntime  # Slow to import, and most commands never need it.
    except ModuleNotFoundError:
        raise Unavailable(
            "This encoder needs ONNX Runtime, which is not installed. It has no build for Python "
            "3.15, nor for 3.14 on an Intel Mac. Install morelike with Python 3.13, or choose "
            "--encoder classic."
        ) from None
    return onnxruntime


def gpu_provider() -> str | None:
    return next((p for p in _GPU_PROVIDERS if p in _runtime().get_available_providers()), None)


def _open(path: Path, gpu: str | None) -> Any:
    onnxruntime = _runtime()
    onnxruntime.disable_telemetry_events()  # Windows's own builds ignore ORT_DISABLE_TELEMETRY.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The indexer runs a picture on each core.
    options.enable_mem_pattern = gpu != "DmlExecutionProvider"
    session = onnxruntime.InferenceSession(path, options, providers=[gpu or "CPUExecutionProvider"])
    if gpu and gpu not in session.get_providers():
        raise Unavailable(
            f"ONNX Runtime has {gpu}, but could not start it. Install the GPU's driver and "
            "libraries, or set MORELIKE_DEVICE=cpu."
        )
    return session


def patches(pixels: np.ndarray, side: int) -> np.ndarray:
    """Cut (height, width, 3) into vectors of length 3 · side², in a patch convolution's order."""
    across = len(pixels) // side
    tiles = pixels.reshape(across, side, across, side, 3).transpose(0, 2, 4, 1, 3)
    return tiles.reshape(across**2, -1).astype(np.float32, copy=False)
