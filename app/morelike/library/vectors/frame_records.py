"""The stored record of one frame of a clip. A clip has several in a row, and its cover is first."""

import numpy as np

from morelike.encoders.base import Encoding
from morelike.library.vectors import region_records
from morelike.library.vectors.region_records import Layout


def record_type(encoder: Layout) -> np.dtype:
    own = [("second", "<f8"), ("vector", "<f4", (encoder.dimensions,))]
    return np.dtype([*own, *region_records.record_type(encoder).descr])


def pack(encoder: Layout, second: float, encoding: Encoding) -> bytes:
    regions = region_records.pack(encoder, encoding) if len(encoder.regions) else b""
    return np.array(second, "<f8").tobytes() + encoding.vector.astype("<f4").tobytes() + regions
