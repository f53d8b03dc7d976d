"""The frames of a collection's clips, as further rows of a space. A clip is as good as its best.

Their points depend on the generation and take long to find, so indexing keeps them in a file.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from morelike.learning.geometry.cache import Cache
from morelike.learning.geometry.space import Block, Space, place
from morelike.learning.geometry.structure import Points, Structure
from morelike.library.extras import Stored
from morelike.library.library import Library
from morelike.library.tables import Collection, Image
from morelike.library.vectors import generations
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.library.vectors.record_files import RecordFiles

_AT_ONCE = 1024


@dataclass(frozen=True)
class Frames:
    """They hold files open, so keep them for one request."""

    space: Space  # The catalog's rows, and then one for each stored frame.
    stored: Stored | None
    owners: np.ndarray  # For each frame, its clip's row, or NO_ROW if that is not in the catalog.

    @classmethod
    def of(cls, library: Library, collection: Collection, catalog: Catalog) -> "Frames":
        own = catalog.space
        if (stored := library.stored(collection, "frames")) is None:
            return cls(own, None, np.zeros(0, int))

        def find_owners() -> np.ndarray:
            rows = np.full(collection.rows + 1, NO_ROW)  # The last entry serves guests.
            rows[catalog.file_rows] = catalog.rows
            return rows[stored.rows]

        def plain(start: int, stop: int, which: slice | np.ndarray) -> Points:
            find = partial(own.structure.plain_points, stored.records["vector"][start:stop])
            return own.cache.get(("frame points", stored.name, start, stop), find)[which]

        files, count = _placed(library, collection, own.structure), len(stored.rows)
        placed = np.zeros(0, _point_type(own.structure))
        with suppress(FileNotFoundError):  # They may be of a generation that was just removed.
            placed = files.records(min(files.count(), count))
        points = Points(placed["unit"], placed["smooth"], placed["radius"])
        blocks = [Block.of(("frames", stored.name, len(placed)), points)] if len(placed) else []
        for start in range(len(placed), count, _AT_ONCE):
            span = start, min(start + _AT_ONCE, count)
            blocks.append(
                Block(("frames", stored.name, span), span[1] - start, partial(plain, *span))
            )
        owners = own.cached(("owners", stored.name, count), find_owners)
        return cls(own.extended(blocks), stored, owners)

    @property
    def first(self) -> int:
        """The row of the first frame."""
        return len(self.space) - len(self.owners)

    def best(self, scores: np.ndarray) -> np.ndarray:
        """For each of the catalog's rows: itself or, for a clip, the row of its best frame."""
        rows = np.arange(self.first + 1)  # The last entry takes the frames of NO_ROW.
        best_last = np.argsort(-scores[self.first :], kind="stable")[::-1]
        rows[self.owners[best_last]] = self.first + best_last
        return rows[:-1]

    def clips_of(self, rows: np.ndarray) -> np.ndarray:
        """The same rows, but with its clip's in the place of each frame's."""
        found, is_frame = rows.copy(), rows >= self.first
        found[is_frame] = self.owners[rows[is_frame] - self.first]
        return found

    def all_of(self, rows: np.ndarray) -> np.ndarray:
        """The same rows, but with all its frames' in the place of each clip's."""
        frames = self.first + np.flatnonzero(np.isin(self.owners, rows))
        return np.concatenate([rows[~np.isin(rows, self.owners)], frames])

    def second_of(self, row: int) -> float | None:
        """None unless it is a frame's."""
        if self.stored is None or row < self.first:
            return None
        return float(self.stored.records["second"][row - self.first])


def seconds_in(library: Library, image: Image) -> list[float]:
    """Of a clip's stored frames, in order."""
    if image.duration is None or (stored := library.stored(image.collection, "frames")) is None:
        return []
    return sorted(stored.records["second"][stored.rows == image.row].tolist())


def renew(library: Library, collection: Collection) -> None:
    """Place the frames that are not placed yet. The file goes with its generation."""
    stored = library.stored(collection, "frames")
    if stored is None or not (
        structure := generations.load(library.home(collection.id), collection)
    ):
        return
    files = _placed(library, collection, structure)
    for start in range(files.count(), len(stored.rows), _AT_ONCE):
        some = slice(start, start + _AT_ONCE)
        points = place(structure, stored.records["vector"][some], Cache())
        records = np.array([*zip(*vars(points).values(), strict=True)], _point_type(structure))
        with suppress(FileNotFoundError):  # Another generation has taken over meanwhile.
            files.append(start, stored.rows[some].tolist(), [each.tobytes() for each in records])


def _placed(library: Library, collection: Collection, structure: Structure) -> RecordFiles:
    folder = library.home(collection.id) / str(collection.generation)
    return RecordFiles(
        folder / f"frames-{collection.stores['frames'].name}.points", _point_type(structure)
    )


def _point_type(structure: Structure) -> np.dtype:
    direction = ("<f4", (structure.dimensions,))
    return np.dtype([("unit", direction), ("smooth", direction), ("radius", "<f4")])
