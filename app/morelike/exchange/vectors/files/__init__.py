"""Reads vectors from a .npy, .npz or Parquet file. Nothing in any of them is unpickled."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from morelike.errors import UserError, explain
from morelike.exchange import archives
from morelike.exchange.vectors.files import npz, parquet
from morelike.exchange.vectors.files.contents import NUMBERS, Contents

_CHUNK = 8192


def read(file: Path, scratch: Path, column: str | None = None) -> Contents:
    """`column` names the array or column of vectors. Parquet's are unpacked into `scratch`."""
    try:
        with file.open("rb") as opened:
            signature = opened.read(4)
    except OSError as error:
        raise UserError(f"{file} cannot be read ({explain(error)}). Check its path.") from None
    if signature == archives.SIGNATURE:
        contents = npz.read(file, column)
    elif signature == parquet.SIGNATURE:
        contents = parquet.read(file, scratch, column)
    else:
        contents = _read_npy(file, column)
    columns = {name.lower(): cells for name, cells in contents.columns.items()}
    return replace(contents, vectors=_checked(contents.vectors, file), columns=columns)


def chunks(vectors: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, len(vectors), _CHUNK):
        with np.errstate(over="ignore"):
            chunk = np.asarray(vectors[start : start + _CHUNK], np.float32)
        yield chunk


def _checked(vectors: np.ndarray, file: Path) -> np.ndarray:
    # Models that take one picture at a time give (n, 1, d), and pooling layers (n, d, 1, 1).
    if vectors.ndim < 2 or vectors.size == 0 or math.prod(rest := vectors.shape[1:]) != max(rest):
        raise UserError(
            f"{file} has the shape {vectors.shape}. It needs two dimensions, with a row for each "
            "picture and at least one number in it."
        )
    if vectors.dtype.kind not in NUMBERS:
        raise UserError(f"{file} holds {vectors.dtype}, not real numbers. Save it as float32.")
    vectors = vectors.reshape(len(vectors), -1)
    for index, chunk in enumerate(chunks(vectors)):
        if len(bad := np.flatnonzero(~np.isfinite(chunk).all(axis=1))):
            raise UserError(
                f"Row {index * _CHUNK + bad[0]} of {file} (counting from 0) holds NaN, infinity, "
                "or a number too large for float32. Mend or remove such rows."
            )
    return vectors


def _read_npy(file: Path, column: str | None) -> Contents:
    if column is not None:
        raise UserError(f"{file} is neither .npz nor Parquet. Leave --column out.")
    try:
        return Contents(np.lib.format.open_memmap(file, "r"))
    except (ValueError, EOFError, OverflowError) as error:
        raise UserError(
            f"{file} is not a whole .npy file of numbers ({error}), nor .npz or Parquet. Write it "
            "with numpy.save."
        ) from None
