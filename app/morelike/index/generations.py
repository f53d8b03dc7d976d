"""Saves and loads generations. Each is a collection's prepared Structure in an immutable folder."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from morelike.collections.tables import Collection
from morelike.learning.geometry import duplicates
from morelike.learning.geometry.preparation import prepare
from morelike.learning.geometry.structure import Cells, Points, Structure
from morelike.storage.files import flush, write_whole

# Generations can be rebuilt, so one of another format is simply prepared again.
_FORMAT = 2
_SUMMARY = "summary.json"
_THRESHOLD = "twin_threshold"  # The first release stored none, and used a looser one.
_NUMBERS = ("scale", "width", "peak_density")
_ARRAYS = ("mean", "landmarks", "places", "twins")
_POINTS = ("unit", "smooth", "radius")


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
        _save(folder, structure, {"input": _digest(len(vectors), live), _THRESHOLD: threshold})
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
        summary = _summary(home / name)
        if summary["format"] != _FORMAT:
            return None
        cells = None
        if summary["cells"]:
            centres = Points(*(read(f"centre-{part}") for part in _POINTS))
            cells = Cells(read("starts"), centres, read("homes"))
        parts: dict[str, Any] = {array: read(array) for array in _ARRAYS}
        parts |= {number: summary[number] for number in _NUMBERS}
        if summary.get(_THRESHOLD) != (threshold := duplicates.threshold_for(collection.encoder)):
            # This serves until the next scan, which prepares the collection again.
            parts["twins"] = duplicates.tightened(read("unit"), parts["twins"], threshold)
        return Structure(points=Points(*map(read, _POINTS)), cells=cells, **parts)
    except (FileNotFoundError, ValueError, EOFError):
        return None


def is_sound(home: Path, collection: Collection) -> bool:
    """Whether the collection has a whole generation, prepared by today's rules."""
    if collection.generation is None or load(home, collection) is None:
        return False
    threshold = _summary(home / collection.generation).get(_THRESHOLD)
    return threshold == duplicates.threshold_for(collection.encoder)


def was_made_from(home: Path, name: str, rows: int, live: np.ndarray) -> bool:
    """Whether preparing those rows again would give the same generation."""
    return _summary(home / name).get("input") == _digest(rows, live)


def _summary(folder: Path) -> dict[str, Any]:
    return json.loads((folder / _SUMMARY).read_bytes())


def _digest(rows: int, live: np.ndarray) -> str:
    """Hash a generation's input. Rows never change, so hashing their numbers is enough."""
    return hashlib.sha256(np.append(live, rows).astype("<i8").tobytes()).hexdigest()


def _save(folder: Path, structure: Structure, origin: dict[str, Any]) -> None:
    arrays = {name: getattr(structure, name) for name in _ARRAYS}
    arrays["radius"] = structure.points.radius
    if cells := structure.cells:
        arrays |= {f"centre-{name}": array for name, array in vars(cells.centres).items()}
        arrays |= {"starts": cells.starts, "homes": cells.homes}
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
    for path in folder.iterdir():
        flush(path)
    summary = {name: getattr(structure, name) for name in _NUMBERS}
    summary |= {"format": _FORMAT, "cells": cells is not None} | origin
    write_whole(folder / _SUMMARY, json.dumps(summary).encode())
