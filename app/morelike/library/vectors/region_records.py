"""The stored record of a picture's regions: a vector for each part of the picture.

A region is kept as its difference from the whole picture's vector, in four bits a number.
"""

import numpy as np

from morelike.encoders.base import Encoder, Encoding

_MIDDLE = 7.5  # Of the codes 0 to 15.
_STEP = 0.35  # Between two codes, as a share of the numbers' root mean square.
# A query is rounded to whole numbers up to this. Its sums are then exact in float32, so that a
# score never depends on which other records were read with it.
_LARGEST_IN_QUERY = 1024
_RECORDS_IN_PROCESSOR_CACHE = 16

Layout = Encoder | type[Encoder]


def record_type(encoder: Layout) -> np.dtype:
    count, pairs = len(encoder.regions), (encoder.dimensions + 1) // 2
    return np.dtype([("scales", "<f4", (count,)), ("codes", "u1", (count, pairs))])


def pack(encoder: Layout, encoding: Encoding) -> bytes:
    """One picture's record."""
    assert encoding.regions is not None
    differences = _in_pairs(encoding.regions - encoding.vector)
    squares = np.square(differences)
    steps = np.maximum(_STEP * np.sqrt(squares.mean(axis=1, keepdims=True)), 1e-12)
    codes = np.clip(np.round(differences / steps + _MIDDLE), 0, 15).astype(np.uint8)
    record = np.zeros((), record_type(encoder))
    # This scale leaves the rounding error at right angles to the difference, so nothing shrinks.
    overlaps = ((codes - _MIDDLE) * differences).sum(axis=1)
    record["scales"] = squares.sum(axis=1) / np.maximum(overlaps, 1e-12)
    record["codes"] = codes[:, 0::2] | codes[:, 1::2] << 4
    return record.tobytes()


def products(records: np.ndarray, slots: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """The vector's dot product with each difference of those records. Shape (slots, regions)."""
    unit = max(float(abs(vector).max()), 1e-12) / _LARGEST_IN_QUERY
    query = np.round(_in_pairs(vector) / unit).astype(np.float32)
    low, high = query[0::2].copy(), query[1::2] / 16
    found = np.empty((len(slots), *records.dtype["scales"].shape), np.float32)
    codes = records["codes"]
    for start in range(0, len(slots), _RECORDS_IN_PROCESSOR_CACHE):
        part = slice(start, start + _RECORDS_IN_PROCESSOR_CACHE)
        both = codes[slots[part]].reshape(-1, len(low))
        sums = (both & 0x0F).astype(np.float32) @ low + (both & 0xF0).astype(np.float32) @ high
        found[part] = sums.reshape(-1, found.shape[1])
    return (found - _MIDDLE * query.sum()) * (unit * records["scales"][slots])


def unpack(record: np.ndarray, dimensions: int) -> np.ndarray:
    """One record's differences, of shape (regions, dimensions)."""
    codes = np.stack([record["codes"] & 0x0F, record["codes"] >> 4], axis=-1)
    centred = codes.reshape(len(codes), -1)[:, :dimensions].astype(np.float32) - _MIDDLE
    return centred * record["scales"][:, None]


def _in_pairs(numbers: np.ndarray) -> np.ndarray:
    """With a zero added to the last axis if its length is odd, since a byte holds two."""
    zeros = np.zeros((*numbers.shape[:-1], numbers.shape[-1] % 2), numbers.dtype)
    return np.concatenate([numbers, zeros], axis=-1)
