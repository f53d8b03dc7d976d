"""Finds resized, compressed and turned copies, by the signatures of their thumbnails.

One file has a record for each row of the vector file: its signature, and the row of a copy. It can
be rebuilt at any time, and that needs no encoder.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.orm import joinedload

from morelike.encoders.base import Report, report_nothing
from morelike.errors import UserError
from morelike.learning.geometry.structure import in_chunks
from morelike.library import images, picture_files, shots, thumbnails
from morelike.library.library import Library
from morelike.library.stacks import clip_copies, exposures
from morelike.library.tables import Collection, Image, listed_images
from morelike.media import perceptual_hash, placeholders
from morelike.storage.database import fetch, in_parts

_RECORD = np.dtype([("is_known", "?"), ("copy", "<i8"), ("signature", perceptual_hash.SIGNATURE)])
_ROWS_AT_ONCE = 500
_CANDIDATES = 4  # In each turn of a picture.
# Candidates share some 20 bits of a hash. That misses 2% of the least alike copies.
_TABLES, _BITS_A_TABLE = 12, 20
_MOST_PAIRS_WITHOUT_TABLES = 10**7
_SMALLEST_ZONE = 900  # Seconds. A copy's clock may have been set to another time zone.
_SAME_SIZE = 0.9


def file_of(library: Library, collection: Collection) -> Path:
    return library.home(collection.id) / f"signatures-{collection.store}.2.bin"


def records(library: Library, collection: Collection) -> np.ndarray:
    """One for each row. `copy` is the row itself if it has none, and means nothing until known."""
    found = np.zeros(collection.rows, _RECORD)
    if (path := file_of(library, collection)).exists():
        with path.open("rb") as file:
            file.readinto(found.view(np.uint8).data)
    return found


def find(library: Library, collection_id: int, report: Report = report_nothing) -> None:
    """Give a record to each listed picture that lacks one, unless its file cannot be read."""
    with FileLock(library.settings.data_dir / "locks" / f"{collection_id}.copies.lock"):
        with library.database.read() as db:
            collection = fetch(db, Collection, collection_id)
            shown = listed_images(collection_id).where(exposures.IS_SHOWN)
            query = shown.where(Image.media_type.is_not(None))
            rows, ids = images.in_bulk(db, query.with_only_columns(Image.row, Image.id))
        known = records(library, collection)
        lacking = ~known["is_known"][rows]
        rows, first = np.unique(rows[lacking], return_index=True)
        ids, index = ids[lacking][first], None
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            report("Looking for copies", start, len(rows))
            part = slice(start, start + _ROWS_AT_ONCE)
            if not (new := _signatures(library, rows[part], ids[part])):
                continue
            index = index or _Index(known, len(rows))
            new_rows = np.array([*new])
            known["signature"][new_rows], known["is_known"][new_rows] = [*new.values()], True
            clips = clip_copies.originals(library, collection, [*new])
            known["signature"]["shades"][[*clips]] = 0  # So that no picture is a cover's copy.
            alike = index.add(new_rows)
            known["copy"][new_rows] = _originals(
                library, collection, known["signature"], new_rows, alike
            )
            known["copy"][[*clips]] = [*clips.values()]
            _store(file_of(library, collection), known, new_rows)


def _originals(
    library: Library,
    collection: Collection,
    signatures: np.ndarray,
    rows: np.ndarray,
    alike: np.ndarray,
) -> list[int]:
    """For each row, the lowest of those `alike` that holds up to a closer look, or else its own."""
    involved = np.unique(alike)
    query = sa.select(Image).options(joinedload(Image.collection)).order_by(Image.missing.desc())
    query = query.where(Image.collection_id == collection.id, exposures.IS_SHOWN)
    with library.database.read() as db:
        parts = (db.scalars(query.where(Image.row.in_(p))) for p in in_parts(involved.tolist()))
        image_of = {image.row: image for part in parts for image in part}
    shot_of = dict(
        zip(involved.tolist(), shots.at_rows(library, collection, involved), strict=True)
    )
    lowest: dict[int, int] = {}
    upright = perceptual_hash.are_copies(*signatures[alike.T], in_any_turn=False)
    for (row, other), is_upright in zip(alike.tolist(), upright.tolist(), strict=True):
        if row in lowest or row not in image_of or other not in image_of:
            continue
        if _are_two_shots(image_of[row], image_of[other], shot_of[row], shot_of[other], is_upright):
            continue
        if _show_the_same(library, image_of[row], image_of[other]):
            lowest[row] = other
    return [lowest.get(row, row) for row in rows.tolist()]


def _show_the_same(library: Library, *pair: Image) -> bool:
    one, other = (_thumbnail(library, image) for image in pair)
    if not (one and other and perceptual_hash.same_pixels(one, other)):
        return False
    if not perceptual_hash.is_like_a_page(one):
        return True
    one, other = (_made(library, image, picture_files.preview) for image in pair)
    return bool(one and other and perceptual_hash.same_pixels(one, other, to_the_letter=True))


def _are_two_shots(
    one: Image, other: Image, first: np.ndarray, second: np.ndarray, is_upright: bool
) -> bool:
    """Frames from a tripod may differ only in a blink, which is too small for a thumbnail."""
    if not (one.camera and other.camera and one.taken_at and other.taken_at):
        return False
    seconds = abs(one.taken_at - other.taken_at).total_seconds()
    if seconds % _SMALLEST_ZONE or abs(first["fraction"] - second["fraction"]) > 0:
        return True
    # Many cameras note only the second. Their frames are alike in size, and lie the same way up.
    sizes, is_as_large = sorted([one.size or 0, other.size or 0]), one.width == other.width
    is_told_apart = not np.isnan(first["fraction"] + second["fraction"])
    return is_as_large and is_upright and sizes[0] > _SAME_SIZE * sizes[1] and not is_told_apart


def _signatures(library: Library, rows: np.ndarray, ids: np.ndarray) -> dict[int, np.ndarray]:
    with library.database.read() as db:
        query = sa.select(Image).options(joinedload(Image.collection))
        still_there = db.scalars(query.where(Image.id.in_(ids.tolist()))).all()
    row_of = dict(zip(ids.tolist(), rows.tolist(), strict=True))
    found = ((row_of[image.id], _thumbnail(library, image)) for image in still_there)
    return {row: perceptual_hash.of_thumbnail(content) for row, content in found if content}


def _thumbnail(library: Library, image: Image) -> bytes | None:
    """A backup holds none, so it may have to be made."""
    stored = thumbnails.load(library, image.collection_id, image.stamp)
    return stored or _made(library, image, picture_files.thumbnail)


def _made(library: Library, image: Image, make: Callable[[Library, Image], bytes]) -> bytes | None:
    """From its file, but never by a download from the cloud."""
    try:
        is_in_cloud = placeholders.is_placeholder(picture_files.original(library, image).stat())
        return None if is_in_cloud else make(library, image)
    except (UserError, OSError):
        return None


def _store(path: Path, known: np.ndarray, rows: np.ndarray) -> None:
    path.touch()
    with path.open("r+b") as file:
        for row in rows.tolist():
            file.seek(row * _RECORD.itemsize)
            file.write(known[row].tobytes())


class _Index:
    """The known signatures, hashed by random planes. Charikar, 2002."""

    def __init__(self, known: np.ndarray, to_come: int) -> None:
        import faiss  # Slow to import, and most scans find nothing new.

        self._signatures, bits = known["signature"], _TABLES * _BITS_A_TABLE
        dimensions = perceptual_hash.SIGNATURE["shades"].itemsize
        self._planes = np.random.default_rng(0).standard_normal((dimensions, bits), np.float32)
        self._rows = np.zeros(0, int)
        self._hashes = faiss.IndexBinaryFlat(bits)
        if to_come * len(known) > _MOST_PAIRS_WITHOUT_TABLES:
            self._hashes = faiss.IndexBinaryMultiHash(bits, _TABLES, _BITS_A_TABLE)
        for rows in in_chunks(np.flatnonzero(known["is_known"])):
            self._take_in(rows)

    def add(self, rows: np.ndarray) -> np.ndarray:
        """(n, 2), in order: each of the rows with each other one whose signature is alike."""
        self._take_in(rows)
        turned = perceptual_hash.turned(self._signatures[rows])
        places = self._hashes.search(self._hash(np.concatenate(turned)), _CANDIDATES + 1)[1]
        seekers = np.resize(rows, len(places)).repeat(places.shape[1])
        is_found = places.ravel() >= 0  # faiss pads short results with −1.
        pairs = np.column_stack([seekers[is_found], self._rows[places.ravel()[is_found]]])
        pairs = np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)
        return pairs[perceptual_hash.are_copies(*self._signatures[pairs.T])]

    def _take_in(self, rows: np.ndarray) -> None:
        rows = rows[self._signatures["shades"][rows].any(axis=(1, 2))]
        self._hashes.add(self._hash(perceptual_hash.directions(self._signatures[rows])))
        self._rows = np.append(self._rows, rows)

    def _hash(self, directions: np.ndarray) -> np.ndarray:
        return np.packbits(directions @ self._planes > 0, axis=1)
