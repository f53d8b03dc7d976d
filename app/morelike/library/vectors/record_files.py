"""The files of one store: records of fixed size for some of a collection's rows.

One file has the records, and a second has each record's row, for rows gain theirs in any order. As
with the vector file, records are only appended, and the database counts them only once they are on
the disk.
"""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from morelike.storage.files import flush

_ROW = np.dtype("<i8")


def bytes_each(record_type: np.dtype) -> int:
    return record_type.itemsize + _ROW.itemsize


class RecordFiles:
    """A record's place in them is its slot."""

    def __init__(self, path: Path, record_type: np.dtype) -> None:
        self._records, self._rows = self.paths = path, path.with_suffix(".rows")
        self._type = record_type

    def append(self, committed: int, rows: Sequence[int], records: Sequence[bytes]) -> int:
        """Each row's bytes may hold any number of records. Return how many there are then.

        If the files have been lost or cut short they stay so, and are made anew later.
        """
        each = np.array(rows, _ROW).repeat([len(own) // self._type.itemsize for own in records])
        if not len(each) or self.count() < committed:
            return committed + len(each)
        contents = (b"".join(records), each.tobytes())
        for path, kind, content in zip(self.paths, (self._type, _ROW), contents, strict=True):
            path.touch()
            with path.open("r+b") as file:
                file.seek(committed * kind.itemsize)
                file.write(content)
            flush(path)
        if not committed:
            flush(self._records.parent)
        return committed + len(each)

    def cut_to(self, count: int) -> None:
        """Only for files that no request reads."""
        for path, kind in zip(self.paths, (self._type, _ROW), strict=True):
            if path.exists():
                os.truncate(path, count * kind.itemsize)

    def count(self) -> int:
        """How many whole records there are, with any that a crash left uncommitted."""
        try:
            sizes = [os.path.getsize(path) for path in self.paths]
        except FileNotFoundError:
            return 0
        return min(sizes[0] // self._type.itemsize, sizes[1] // _ROW.itemsize)

    def rows(self, count: int) -> np.ndarray:
        """The vector file's row for each of the first `count` records."""
        return np.fromfile(self._rows, _ROW, count) if count else np.zeros(0, _ROW)

    def records(self, count: int) -> np.ndarray:
        """The first `count`, memory-mapped."""
        if not count:
            return np.zeros(0, self._type)
        return np.asarray(np.memmap(self._records, self._type, "r", shape=(count,)))
