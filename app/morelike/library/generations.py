"""A generation: a collection's prepared structure, as a folder that never changes."""

import json
import uuid
from pathlib import Path

import numpy as np

from morelike.learning.structure import Points, Structure
from morelike.storage.files import flush, write_whole

# Generations can be rebuilt, so one of another format is simply prepared again.
_FORMAT = 1
_ARRAYS = ("mean", "landmarks", "unit", "smooth", "radius")
_SUMMARY = "summary.json"


def save(home: Path, structure: Structure) -> str:
    """Write a new generation below `home`, and return its name."""
    folder = home / f"generation-{uuid.uuid4().hex}"
    folder.mkdir()
    parts = vars(structure) | vars(structure.points)
    for name in _ARRAYS:
        np.save(folder / f"{name}.npy", parts[name], allow_pickle=False)
        flush(folder / f"{name}.npy")
    numbers = {name: parts[name] for name in ("scale", "width", "peak_density")}
    write_whole(folder / _SUMMARY, json.dumps({"format": _FORMAT, **numbers}).encode())
    flush(home)
    return folder.name


def load(home: Path, name: str | None) -> Structure | None:
    """The generation, memory-mapped, or None if it has to be prepared."""
    if name is None:
        return None
    try:
        numbers = json.loads((home / name / _SUMMARY).read_bytes())
        if numbers.pop("format") != _FORMAT:
            return None
        mean, landmarks, unit, smooth, radius = (
            np.asarray(np.load(home / name / f"{array}.npy", mmap_mode="r")) for array in _ARRAYS
        )
    except (FileNotFoundError, ValueError, EOFError):
        return None
    return Structure(mean=mean, landmarks=landmarks, points=Points(unit, smooth, radius), **numbers)
