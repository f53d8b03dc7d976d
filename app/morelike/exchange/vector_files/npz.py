"""NumPy's archive of named arrays. The vectors are unpacked to the disk, as they may be many."""

import io
import math
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from morelike.errors import UserError
from morelike.exchange import archives
from morelike.exchange.spreadsheet import headed
from morelike.exchange.vector_files.contents import (
    ENCODER,
    IDS,
    NUMBERS,
    PATH_NAMES,
    REVISION,
    VERSION,
    Contents,
    Origin,
    as_cell,
    explaining_faults,
    limit_growth,
    name_of_vectors,
)

_TEXTS = "US"  # NumPy's kinds of string.
_BYTES_A_PIECE = 2**20
_LONGEST_HEADER = 2**14  # NumPy refuses a longer one too, but only after reading all of it.


class _ArrayHeader(NamedTuple):
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype[Any]


def read(file: Path, scratch: Path, column: str | None) -> Contents:
    faults = (zipfile.BadZipFile, zlib.error, RuntimeError, OverflowError)
    with explaining_faults(file, ".npz", *faults), zipfile.ZipFile(file) as archive:
        unpacked, headers = archives.unpacked_size(archive), {}
        for member in archive.namelist():
            if member.endswith(".npy"):
                with archive.open(member) as stream:
                    start = io.BytesIO(stream.read(_LONGEST_HEADER))
                headers[member.removesuffix(".npy")] = _array_header(start)
        # NumPy pads each text to the longest. So texts count only as they are read, without that.
        texts = {name for name, header in headers.items() if header.dtype.kind in _TEXTS}
        unpacked -= sum(archive.getinfo(f"{name}.npy").file_size for name in texts)
        unpacked += sum(headers[name].dtype.itemsize for name in texts)
        limit_growth(file, unpacked, rows=0)

        def unpack(name: str) -> np.ndarray:
            with archive.open(f"{name}.npy") as stream, tempfile.TemporaryFile(dir=scratch) as copy:
                shape, fortran_order, dtype = _array_header(stream)
                shutil.copyfileobj(stream, copy)
                copy.flush()
                return np.memmap(copy, dtype, "r", shape=shape, order="F" if fortran_order else "C")

        def cells_of(name: str) -> list[str]:
            nonlocal unpacked
            if name not in texts:
                return [*map(as_cell, unpack(name).tolist())]
            cells: list[str] = []
            with archive.open(f"{name}.npy") as stream:
                for some in _texts_in(stream):
                    unpacked += sum(map(len, some))
                    limit_growth(file, unpacked, rows)
                    cells += some
            return cells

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
        origin = None
        if all(n in texts and headers[n].shape == () for n in (VERSION, ENCODER, REVISION)):
            origin = Origin(cells_of(ENCODER)[0] or None, cells_of(REVISION)[0] or None)
            beside.pop(IDS, None)
        columns = {n: cells_of(n) for n, dtype in beside.items() if dtype.kind in NUMBERS + _TEXTS}
        return Contents(unpack(name), columns, [n for n in beside if beside[n].hasobject], origin)


def _texts_in(stream: IO[bytes]) -> Iterator[list[str]]:
    """An array's texts, a few at a time."""
    shape, _, dtype = _array_header(stream)
    total, step = math.prod(shape), _BYTES_A_PIECE // max(1, dtype.itemsize) + 1
    for start in range(0, total, step):
        count = min(step, total - start)
        texts = np.frombuffer(stream.read(count * dtype.itemsize), dtype, count)
        yield [*map(as_cell, texts.tolist())]


def _array_header(stream: IO[bytes]) -> _ArrayHeader:
    if np.lib.format.read_magic(stream) == (1, 0):
        return _ArrayHeader(*np.lib.format.read_array_header_1_0(stream))
    return _ArrayHeader(*np.lib.format.read_array_header_2_0(stream))
