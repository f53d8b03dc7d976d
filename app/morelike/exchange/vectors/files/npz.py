"""NumPy's archive of named arrays."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from morelike.errors import UserError
from morelike.exchange import archives
from morelike.exchange.tables.spreadsheet import headed
from morelike.exchange.vectors.files.contents import (
    ENCODER,
    IDS,
    MOST_GB_OF_PATHS,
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


def read(file: Path, column: str | None) -> Contents:
    arrays, pickled = dict[str, np.ndarray](), dict[str, tuple[int, ...]]()
    faults = (zipfile.BadZipFile, zlib.error, RuntimeError, OverflowError, MemoryError)
    with explaining_faults(file, ".npz", *faults), np.load(file, allow_pickle=False) as archive:
        unpacked = archives.unpacked_size(archive.zip)
        if VERSION in archive and "paths" in archive:  # Our export has its own limit for padding.
            unpacked -= min(archive.zip.getinfo("paths.npy").file_size, MOST_GB_OF_PATHS * 10**9)
        limit_growth(file, unpacked, rows=0)
        for name in archive:
            try:
                arrays[name] = np.asarray(archive[name])
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                with archive.zip.open(f"{name}.npy") as member:
                    np.lib.format.read_magic(member)
                    pickled[name] = np.lib.format.read_array_header_1_0(member)[0]

    matrices = [n for n, array in arrays.items() if array.ndim > 1 and array.dtype.kind in NUMBERS]
    if pickled and not matrices:
        raise UserError(
            f"{file} holds pickled objects, which are not safe to open. Save the vectors as "
            "one array of numbers, with numpy.stack."
        )
    vectors = arrays[name_of_vectors(matrices, column, file)]
    limit_growth(file, unpacked, rows := len(vectors))
    for paths in headed(arrays, PATH_NAMES):
        if arrays[paths].ndim == 1 and len(arrays[paths]) != rows:
            raise UserError(
                f"{file} has {len(arrays[paths])} paths in “{paths}”, but {rows} vectors. It needs "
                "one path for each vector, in the same order."
            )
    origin = None
    texts = {
        n: as_cell(a.item()) for n, a in arrays.items() if not a.ndim and a.dtype.kind in _TEXTS
    }
    if texts.keys() >= {VERSION, ENCODER, REVISION}:
        origin = Origin(texts[ENCODER] or None, texts[REVISION] or None)
        arrays.pop(IDS, None)
    columns = {
        name: [*map(as_cell, array.tolist())]
        for name, array in arrays.items()
        if array.shape == (rows,) and array.dtype.kind in NUMBERS + _TEXTS
    }
    return Contents(vectors, columns, [n for n in pickled if pickled[n] == (rows,)], origin)
