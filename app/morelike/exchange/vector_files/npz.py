"""NumPy's archive of named arrays. The vectors are unpacked to the disk, as they may be many."""

import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from morelike.errors import UserError
from morelike.exchange import archives
from morelike.exchange.spreadsheet import headed
from morelike.exchange.vector_files.contents import (
    NUMBERS,
    PATH_NAMES,
    Contents,
    as_cell,
    explaining_faults,
    limit_growth,
    name_of_vectors,
)

_TEXTS = "US"  # NumPy's kinds of string.


class _ArrayHeader(NamedTuple):
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype[Any]


def read(file: Path, scratch: Path, column: str | None) -> Contents:
    faults = (zipfile.BadZipFile, zlib.error, RuntimeError, OverflowError)
    with explaining_faults(file, ".npz", *faults), zipfile.ZipFile(file) as archive:
        limit_growth(file, unpacked := archives.unpacked_size(archive), rows=0)
        headers = {}
        for member in archive.namelist():
            if member.endswith(".npy"):
                with archive.open(member) as stream:
                    headers[member.removesuffix(".npy")] = _array_header(stream)

        def unpack(name: str) -> np.ndarray:
            with archive.open(f"{name}.npy") as stream, tempfile.TemporaryFile(dir=scratch) as copy:
                shape, fortran_order, dtype = _array_header(stream)
                shutil.copyfileobj(stream, copy)
                copy.flush()
                return np.memmap(copy, dtype, "r", shape=shape, order="F" if fortran_order else "C")

        matrices = [n for n, h in headers.items() if len(h.shape) > 1 and h.dtype.kind in NUMBERS]
        if not matrices and any(header.dtype.hasobject for header in headers.values()):
            raise UserError(
                f"{file} holds pickled objects, which are not safe to open. Save the vectors as "
                "one array of numbers, with numpy.stack."
            )
        name = name_of_vectors(matrices, column, file)
        if 0 in headers[name].shape:  # It could not be mapped, and its shape will be refused.
            return Contents(np.zeros(headers[name].shape))
        limit_growth(file, unpacked, rows := headers[name].shape[0])
        for paths in headed(headers, PATH_NAMES):
            if len(shape := headers[paths].shape) == 1 and shape != (rows,):
                raise UserError(
                    f"{file} has {shape[0]} paths in “{paths}”, but {rows} vectors. It needs one "
                    "path for each vector, in the same order."
                )
        beside = {n: header.dtype for n, header in headers.items() if header.shape == (rows,)}
        columns = {
            n: [*map(as_cell, unpack(n).tolist())]
            for n, dtype in beside.items()
            if dtype.kind in NUMBERS + _TEXTS
        }
        return Contents(unpack(name), columns, [n for n in beside if beside[n].hasobject])


def _array_header(stream: IO[bytes]) -> _ArrayHeader:
    if np.lib.format.read_magic(stream) == (1, 0):
        return _ArrayHeader(*np.lib.format.read_array_header_1_0(stream))
    return _ArrayHeader(*np.lib.format.read_array_header_2_0(stream))
