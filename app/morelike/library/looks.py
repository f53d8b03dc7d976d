"""How a collection's pictures look, in the compact form that scales learn from.

It is worked out from the stored records, into the file looks-STORE.COUNT.codes. That has the unit
of each column in float32, and then a line of int8 codes for each record. Its axes are those of a
sample of the first COUNT records, and are found anew when the collection has grown by a quarter.
"""

from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from morelike.learning.geometry.structure import in_chunks
from morelike.learning.ordering import look_axes
from morelike.learning.ordering.look_axes import AXES, Projection, Raw
from morelike.learning.ordering.looks import NO_LINE, Looks
from morelike.library.extras import Stored
from morelike.library.library import Library
from morelike.library.tables import Collection, Guest
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.library.vectors.look_records import layers_in
from morelike.media.measures import MEASURES
from morelike.storage.database import Transaction
from morelike.storage.files import flush, write_whole

_SAMPLE = 1000
_GROWTH = 1.25
_LEAST_SHARE = 0.9  # Of the pictures. With fewer, a scale would rank those without in the middle.


class _Codes:
    """The file of one store."""

    def __init__(self, path: Path, stored: Stored) -> None:
        self.path, self.count, self._records = path, int(path.suffixes[0][1:]), stored.records
        self.groups = stored.records.dtype["layers"].shape[0]
        self._width = self.groups * AXES + len(MEASURES)
        self.start = 4 * self._width
        # A slow request may see fewer records than the file has.
        self.held = min(
            ((status := path.stat()).st_size - self.start) // self._width, len(stored.rows)
        )
        # A damaged file is made again under its name. A mapping of the old one must not serve.
        self.key = (stored.name, self.count, self.held, status.st_ino, status.st_mtime_ns)

    @classmethod
    def latest(cls, home: Path, stored: Stored) -> "_Codes | None":
        with suppress(FileNotFoundError):  # A later one has just taken its place.
            found = (cls(path, stored) for path in home.glob(f"looks-{stored.name}.*.codes"))
            whole = (each for each in found if each.is_sound())
            return max(whole, key=lambda each: each.count, default=None)
        return None

    def is_sound(self) -> bool:
        return self.held >= self.count and look_axes.are_units(self.units())

    def units(self) -> np.ndarray:
        return np.fromfile(self.path, "<f4", self._width)

    def lines(self) -> np.ndarray:
        return np.asarray(np.memmap(self.path, np.int8, "r", self.start, (self.held, self._width)))

    def projection(self) -> Projection:
        sample = _sample_of(self.count)
        return Projection(_raw(self._records[sample]), self.lines()[sample])

    def extend(self) -> None:
        projection = self.projection()
        with self.path.open("r+b") as file:
            file.seek(self.start + self.held * self._width)
            for some in in_chunks(np.arange(self.held, len(self._records))):
                file.write(projection.codes(_raw(self._records[some])).tobytes())
        flush(self.path)


def renew(library: Library, collection: Collection) -> None:
    """Give every record its codes. The caller must hold the lock of derived files."""
    if (stored := library.stored(collection, "looks")) is None:
        return
    home, count = library.home(collection.id), len(stored.rows)
    codes = _Codes.latest(home, stored)
    if codes is None or count >= _GROWTH * codes.count:
        path = home / f"looks-{stored.name}.{count}.codes"
        write_whole(path, _fitted(stored.records))
        for other in set(home.glob(f"looks-{stored.name}.*.codes")) - {path}:
            with suppress(PermissionError):  # Windows keeps an open file.
                other.unlink()
    elif codes.held < count:
        codes.extend()


def of(library: Library, db: Transaction, collection: Collection, catalog: Catalog) -> Looks | None:
    """For the rows of the catalog's space. None until nearly all pictures have theirs.

    The pictures of a scan that is under way count as average until it ends.
    """
    stored, space = library.stored(collection, "looks"), catalog.space
    if stored is None or (codes := _Codes.latest(library.home(collection.id), stored)) is None:
        return None
    if codes.held < _LEAST_SHARE * (codes.held + collection.stores["looks"].lacking):
        return None
    key = ("looks", codes.key)

    def assembled() -> Looks:
        of_file_row, lines = np.full(collection.rows + 1, NO_LINE), np.full(len(space), NO_LINE)
        of_file_row[stored.rows[: codes.held]] = np.arange(codes.held)
        lines[catalog.rows] = of_file_row[catalog.file_rows]
        ids, extra = _of_guests(db, collection, catalog, stored, codes)
        lines[catalog.rows_of(ids)] = codes.held + np.arange(len(ids))
        return Looks(key, codes.lines(), codes.units(), codes.groups, len(MEASURES), lines, extra)

    with suppress(FileNotFoundError):
        return space.cached(key, assembled)
    return None


def _of_guests(
    db: Transaction, collection: Collection, catalog: Catalog, stored: Stored, codes: _Codes
) -> tuple[list[int], np.ndarray]:
    """The ids and codes of the pictures that came with a saved model, and brought their looks."""
    query = sa.select(Guest.image_id, Guest.looks)
    guests = db.execute(query.filter_by(collection_id=collection.id, encoding=collection.encoding))
    brought = {
        id: record for id, record in guests if record and catalog.positions([id])[0] != NO_ROW
    }
    if not brought:
        return [], codes.lines()[:0]
    records = np.frombuffer(b"".join(brought.values()), stored.records.dtype)
    key = ("guests' looks", codes.key, *brought)
    return [*brought], catalog.space.cache.get(key, partial(_codes_of, codes, records))


def _codes_of(codes: _Codes, records: np.ndarray) -> np.ndarray:
    return codes.projection().codes(_raw(records))


def _fitted(records: np.ndarray) -> bytes:
    raw = _raw(records[sample := _sample_of(len(records))])
    own, units = look_axes.fit(raw)
    lines, projection = np.empty((len(records), len(units)), np.int8), Projection(raw, own)
    for some in in_chunks(np.setdiff1d(np.arange(len(records)), sample)):
        lines[some] = projection.codes(_raw(records[some]))
    lines[sample] = own
    return units.astype("<f4").tobytes() + lines.tobytes()


def _sample_of(count: int) -> np.ndarray:
    return np.arange(size := min(count, _SAMPLE)) * count // size


def _raw(records: np.ndarray) -> Raw:
    return Raw(layers_in(records), records["measures"])
