"""The vector file: a JSON header of fixed length, then rows of little-endian float32.

Rows are only ever appended. The database stores the number of valid rows, and raises it only after
the new rows are on the disk. Anything that a crash left beyond that number is overwritten.
"""

import hashlib
import json
import os
import shutil
from pathlib import Path

import numpy as np

from morelike.errors import Conflict, Unavailable
from morelike.storage.files import flush, write_whole

_FORMAT = 1
_HEADER_BYTES = 4096
FLOAT = np.dtype("<f4")


def fingerprint(vector: np.ndarray) -> int:
    """A 64-bit hash of the vector, by which images with equal vectors come to share a row."""
    digest = hashlib.blake2b(vector.astype(FLOAT).tobytes(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class VectorFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self, dimensions: int, encoder: str | None, revision: str | None) -> None:
        header = {
            "format": _FORMAT,
            "dimensions": dimensions,
            "encoder": encoder,
            "revision": revision,
        }
        write_whole(self.path, json.dumps(header).encode().ljust(_HEADER_BYTES))

    def append(self, committed: int, vectors: np.ndarray) -> None:
        with self.path.open("r+b") as file:
            file.seek(self._length(committed))
            file.write(vectors.astype(FLOAT).tobytes())
        flush(self.path)

    def copy(self, rows: int, target: "VectorFile") -> None:
        """Copy the header and the first `rows` rows to `target`."""
        self.read(rows)  # Raises if the file is missing or too short.
        target.path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.path, target.path)
        os.truncate(target.path, self._length(rows))
        flush(target.path)

    def holds(self, rows: int) -> bool:
        try:
            return self.path.stat().st_size >= self._length(rows)
        except (FileNotFoundError, ValueError):
            return False

    def read(self, rows: int) -> np.ndarray:
        """The first `rows` rows, memory-mapped."""
        if not self.holds(rows):
            raise Unavailable(
                f"The vector file {self.path} is missing or cut short. Scan the collection's "
                "folder again or, if its vectors were imported, restore the file from a backup "
                "or run “morelike import --update”."
            )
        shape = (rows, self._dimensions())
        return np.asarray(np.memmap(self.path, FLOAT, "r", _HEADER_BYTES, shape))

    def _length(self, rows: int) -> int:
        return _HEADER_BYTES + rows * self._dimensions() * FLOAT.itemsize

    def _dimensions(self) -> int:
        with self.path.open("rb") as file:
            header = json.loads(file.read(_HEADER_BYTES))
        if header["format"] > _FORMAT:
            raise Conflict(f"{self.path} was written by a newer morelike. Upgrade morelike.")
        return header["dimensions"]
