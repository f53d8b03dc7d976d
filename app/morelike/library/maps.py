"""The stored maps. Each is named by the vectors that it lays out, and can be made again."""

import hashlib
import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock

from morelike.learning.geometry.layout import lay_out
from morelike.library.library import Library
from morelike.library.tables import Collection
from morelike.storage.files import write_whole

KEPT = 30  # For each collection.
_FORMAT = 1  # Raise it when laying out gives another result.


def places_of(library: Library, collection: Collection, rows: np.ndarray) -> np.ndarray:
    """An x and a y for each row of the vector file. Their order and any repeats change nothing."""
    rows, which = np.unique(rows.astype("<i8"), return_inverse=True)
    digest = hashlib.sha256(f"{_FORMAT} {collection.store}".encode() + rows.tobytes()).hexdigest()
    path = library.home(collection.id) / "maps" / f"{digest[:32]}.npy"
    if (places := _stored(path)) is None:
        # One at a time, so that a page that is reloaded waits for the map that it has asked for.
        with FileLock(library.settings.data_dir / "locks" / f"{collection.id}.maps.lock"):
            if (places := _stored(path)) is None:
                vectors = library.vector_file(collection).read(collection.rows)
                places = lay_out(vectors, rows).astype(np.float32)
                _store(path, places)
    return places[which]


def _stored(path: Path) -> np.ndarray | None:
    with suppress(FileNotFoundError, ValueError, EOFError):  # A crash may have cut it short.
        return np.load(path)
    return None


def _store(path: Path, places: np.ndarray) -> None:
    np.save(content := io.BytesIO(), places)
    write_whole(path, content.getvalue(), durable=False)
    for old in sorted(path.parent.glob("*.npy"), key=lambda each: each.stat().st_mtime)[:-KEPT]:
        old.unlink()
