"""Directions with one byte for each number, for cosines that are good to about 0.001.

Comparing one picture with all others is limited by the memory's speed, so a quarter of the bytes
take a quarter of the time. The sums are of whole numbers, so they are the same on every machine,
and however many pictures are compared at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

TILE = (
    8256  # Directions. With a power of two, a tile's lines would share the processor's cache sets.
)
# With fewer numbers the rounding matters more, and with more a sum would not be exact in float32.
DIMENSIONS = range(256, 2049)
# AVX2 adds two products in 16 bits, which would overflow if the stored side had all 8 bits.
_LARGEST_STORED, _LARGEST_ASKED = 63, 127
_ZERO = 128  # The asked side must be unsigned.
# Importing onnx to write this would take longer than a step. In its text form, it is:
# g (uint8[?, ?] a, int8[?, ?] b) => (int32[?, ?] y) {y = MatMulInteger(a, b)}
_GRAPH = (
    b'\x08\x08:R\n\x1a\n\x01a\n\x01b\x12\x01y"\rMatMulInteger:\x00\x12\x01g'
    b"Z\x0f\n\x01a\x12\n\n\x08\x08\x02\x12\x04\n\x00\n\x00"
    b"Z\x0f\n\x01b\x12\n\n\x08\x08\x03\x12\x04\n\x00\n\x00"
    b"b\x0f\n\x01y\x12\n\n\x08\x08\x06\x12\x04\n\x00\n\x00B\x04\n\x00\x10\r"
)


@dataclass(frozen=True)
class Codes:
    """In t tiles. The last is filled up with zeros."""

    values: np.ndarray  # (t, d, TILE), int8
    steps: np.ndarray  # (t, TILE): what 1 stands for in each direction.
    sums: np.ndarray  # (t, TILE), int32: of each direction's values.

    @classmethod
    def of(cls, directions: np.ndarray) -> "Codes":
        tiles = -(-len(directions) // TILE)
        values = np.zeros((tiles, directions.shape[1], TILE), np.int8)
        steps = np.zeros((tiles, TILE), np.float32)
        for tile in range(tiles):
            whole, step = _rounded(directions[tile * TILE :][:TILE], _LARGEST_STORED)
            values[tile, :, : len(step)], steps[tile, : len(step)] = whole.T, step
        return cls(values, steps, values.sum(axis=1, dtype=np.int32))

    @property
    def spans(self) -> list[slice]:
        """The directions of each tile."""
        tiles, size = self.steps.shape
        return [slice(tile * size, (tile + 1) * size) for tile in range(tiles)]

    def cosines(self, tile: int, directions: np.ndarray) -> np.ndarray:
        """Of m directions with those of one tile, shape (m, TILE)."""
        whole, steps = _rounded(directions, _LARGEST_ASKED)
        found = _multiplier()(whole, self.values[tile], self.sums[tile])
        found *= self.steps[tile]
        found *= steps[:, None]
        return found


def _rounded(directions: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    steps = np.maximum(abs(directions).max(axis=1), 1e-12) / largest
    return np.rint(directions / steps[:, None]), steps


@cache
def _multiplier() -> Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
    """NumPy has no quick product of bytes, but it gives the same where ONNX Runtime is missing."""
    try:
        import onnxruntime
    except ModuleNotFoundError:
        return lambda whole, values, _: whole.astype(np.float32) @ values
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
    session = onnxruntime.InferenceSession(_GRAPH, options, providers=["CPUExecutionProvider"])

    def multiply(whole: np.ndarray, values: np.ndarray, sums: np.ndarray) -> np.ndarray:
        (products,) = session.run(None, {"a": (whole + _ZERO).astype(np.uint8), "b": values})
        products -= _ZERO * sums
        return products.astype(np.float32)

    return multiply
