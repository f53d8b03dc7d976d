"""Saves and loads generations. Each is a folder with a collection's prepared Structure.

The structure never changes. The additions beside it only grow.
"""

import io
import json
import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from morelike.learning.geometry import added_points, duplicates
from morelike.learning.geometry.added_points import AddedPoints
from morelike.learning.geometry.codes import Codes
from morelike.learning.geometry.preparation import prepare
from morelike.learning.geometry.structure import Cells, Points, Structure
from morelike.library.tables import Collection
from morelike.storage.files import flush, write_whole

# Generations can be rebuilt, so one of another format is simply prepared again. Raise it when
# preparing gives another result, as with a new threshold for near-duplicates.
_FORMAT = 2
_SUMMARY = "summary.json"
_NUMBERS = ("scale", "width", "peak_density")
_ARRAYS = ("mean", "landmarks", "places", "twins")
_POINTS = ("unit", "smooth", "radius")
_CODES = ("values", "steps", "sums")
_ADDITIONS = "additions.npz"
# A collection is prepared again when this share of its rows, or this many, have come or gone.
_MOST_CHANGED_SHARE, _MOST_CHANGED_ROWS = 0.01, 2000


def make(
    home: Path,
    collection: Collection,
    vectors: np.ndarray,
    live: np.ndarray,
    report: Callable[[float], None],
) -> str:
    """Prepare a new generation below `home`, and return its name."""
    folder = home / f"generation-{uuid.uuid4().hex}"
    folder.mkdir()

    def allocate(name: str, shape: tuple[int, ...]) -> np.ndarray:
        path = folder / f"{name}.npy"
        array = np.lib.format.open_memmap(path, "w+", np.float32, shape)
        # Reserve the space now: writing to a memory map on a full disk kills the process.
        if hasattr(os, "posix_fallocate"):
            with path.open("r+b") as file:
                os.posix_fallocate(file.fileno(), 0, path.stat().st_size)
        return np.asarray(array)

    try:
        threshold = duplicates.threshold_for(collection.encoder)
        structure = prepare(vectors, live, allocate, report, threshold)
        _save(folder, structure)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    flush(home)
    return folder.name


def load(home: Path, collection: Collection) -> Structure | None:
    """The collection's generation, memory-mapped, or None if it has to be prepared."""
    if (name := collection.generation) is None:
        return None

    def read(array: str) -> np.ndarray:
        return np.asarray(np.load(home / name / f"{array}.npy", mmap_mode="r"))

    try:
        summary = json.loads((home / name / _SUMMARY).read_bytes())
        if summary["format"] != _FORMAT:
            return None
        cells = None
        if summary["cells"]:
            centres = Points(*(read(f"centre-{part}") for part in _POINTS))
            cells = Cells(read("starts"), centres, read("homes"))
        parts: dict[str, Any] = {array: read(array) for array in _ARRAYS}
        parts |= {number: summary[number] for number in _NUMBERS}
        coded = range(summary.get("codes", 0))
        parts["codes"] = tuple(
            Codes(*(read(f"codes-{n}-{part}") for part in _CODES)) for n in coded
        )
        return Structure(points=Points(*map(read, _POINTS)), cells=cells, **parts)
    except (FileNotFoundError, ValueError, EOFError):
        return None


def still_serves(structure: Structure, rows: int, live: np.ndarray) -> bool:
    """Whether so little has changed since it was prepared that `extend` will do."""
    prepared, in_graph = len(structure.points), len(structure.twins)
    kept = structure.rows_of(live[live < prepared])
    if (kept >= in_graph).any():
        return False  # A picture is back that was missing then, and so has no neighbours.
    changed = (rows - prepared) + (in_graph - len(kept))
    return changed <= min(_MOST_CHANGED_SHARE * in_graph, _MOST_CHANGED_ROWS)


def extend(home: Path, collection: Collection, structure: Structure, vectors: np.ndarray) -> bool:
    """Fit the newer rows into the collection's generation. Return whether there were any."""
    known, newer = load_additions(home, collection, structure), vectors[len(structure.points) :]
    if len(known) == len(newer):
        return False
    threshold, content = duplicates.threshold_for(collection.encoder), io.BytesIO()
    np.savez(content, **vars(added_points.extended(structure, known, newer, threshold)))
    write_whole(home / str(collection.generation) / _ADDITIONS, content.getvalue())
    return True


def load_additions(home: Path, collection: Collection, structure: Structure) -> AddedPoints:
    """Those of the collection's rows. A slow request may see fewer rows than the file has."""
    if len(structure.points) and (newer := collection.rows - len(structure.points)):
        with (
            suppress(FileNotFoundError, BadZipFile, ValueError, EOFError),
            np.load(home / str(collection.generation) / _ADDITIONS) as stored,
        ):
            return AddedPoints(stored["smooth"][:newer], stored["twins"][:newer])
    return AddedPoints.none(structure)


def _save(folder: Path, structure: Structure) -> None:
    arrays = {name: getattr(structure, name) for name in _ARRAYS}
    arrays["radius"] = structure.points.radius
    if cells := structure.cells:
        arrays |= {f"centre-{name}": array for name, array in vars(cells.centres).items()}
        arrays |= {"starts": cells.starts, "homes": cells.homes}
    for number, codes in enumerate(structure.codes):
        arrays |= {f"codes-{number}-{part}": getattr(codes, part) for part in _CODES}
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
    for path in folder.iterdir():
        flush(path)
    summary = {name: getattr(structure, name) for name in _NUMBERS}
    summary |= {"format": _FORMAT, "cells": cells is not None, "codes": len(structure.codes)}
    write_whole(folder / _SUMMARY, json.dumps(summary).encode())
