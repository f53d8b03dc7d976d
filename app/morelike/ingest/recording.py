"""Writes what a scan found into a collection. The caller must hold the collection's lock."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from morelike.collections.tables import Collection, Image, PassedOver, listed_images
from morelike.index import thumbnails
from morelike.index.library import Library
from morelike.index.vectors import fingerprint
from morelike.ingest.changes import Changes, Known
from morelike.ingest.reading import NoPicture, Picture
from morelike.ingest.scanning import File
from morelike.media import raw
from morelike.storage.database import Transaction


class Result(NamedTuple):
    """A file that has been read."""

    file: File
    candidates: Sequence[Known]
    outcome: Picture | NoPicture
    image_id: int | None  # The candidate that it is, if any. The others are missing.


class Superseded(Exception):
    """The collection was removed, moved or given another encoder while it was being indexed."""


@contextmanager
def updating(library: Library, begun: Collection) -> Iterator[tuple[Transaction, Collection]]:
    """Open a write transaction, or raise Superseded if `begun` is gone, moved or re-encoded."""
    with library.database.write() as db:
        current = db.get(Collection, begun.id)
        if current is None or (current.store, current.folder) != (begun.store, begun.folder):
            raise Superseded
        yield db, current


def record_scan(
    library: Library,
    collection: Collection,
    changes: Changes,
    problems: dict[str, str],
    outdated: Sequence[int],
) -> None:
    """Store the changes that need no decoding, and delete the `outdated` PassedOver records."""
    with updating(library, collection) as (db, current):
        found = [{"id": id, "missing": False, **file._asdict()} for id, file in changes.found]
        vanished = [{"id": id, "missing": True} for id in changes.vanished]
        for updates in (found, vanished):
            if updates:
                version = {"version": current.next_version()}
                db.execute(sa.update(Image), [update | version for update in updates])
        if outdated:
            forget = sa.delete(PassedOver).where(PassedOver.id == sa.bindparam("outdated"))
            db.connection().execute(forget, [{"outdated": id} for id in outdated])
        db.add_all(
            PassedOver(collection_id=collection.id, path=path, reason=reason)
            for path, reason in problems.items()
        )


def record_results(
    library: Library,
    collection: Collection,
    results: Sequence[Result],
    indexed: dict[str, tuple[int, int]],
) -> None:
    """Store files that were read. `indexed` maps known content hashes to (row, fingerprint)."""
    pictures = [result.outcome for result in results if isinstance(result.outcome, Picture)]
    for picture in pictures:
        if picture.thumbnail:
            thumbnails.store(library, collection.id, picture.content_hash, picture.thumbnail)

    with updating(library, collection) as (db, current):
        places = _store_vectors(library, db, current, pictures)
        for file, candidates, outcome, image_id in results:
            for candidate in candidates:
                if candidate.id != image_id and not candidate.missing:
                    gone = db.get_one(Image, candidate.id)
                    gone.missing, gone.version = True, current.next_version()
            if isinstance(outcome, NoPicture):
                db.add(PassedOver(collection_id=current.id, **file._asdict(), **asdict(outcome)))
                continue
            if image_id is not None:
                image = db.get_one(Image, image_id)
            else:
                image = Image(collection_id=current.id)
                db.add(image)
            for column, value in (file._asdict() | asdict(outcome.header)).items():
                setattr(image, column, value)
            content = image.content_hash = outcome.content_hash
            image.row, image.fingerprint = places.get(content) or indexed[content]
            image.missing, image.version = False, current.next_version()


def _store_vectors(
    library: Library, db: Transaction, collection: Collection, read: Sequence[Picture]
) -> dict[str, tuple[int, int]]:
    """Append the vectors that are not stored yet. Return (row, fingerprint) by content hash."""
    vectors = {p.content_hash: p.vector for p in read if p.vector is not None}
    marks = {content: fingerprint(vector) for content, vector in vectors.items()}
    stored = db.execute(
        sa.select(Image.fingerprint, Image.row).where(
            Image.collection_id == collection.id, Image.fingerprint.in_(marks.values())
        )
    )
    rows = {mark: row for mark, row in stored if row is not None}
    new: list[np.ndarray] = []
    for content, mark in marks.items():
        if mark not in rows:
            rows[mark] = collection.rows + len(new)
            new.append(vectors[content])
    if new:
        library.vector_file(collection).append(collection.rows, np.array(new))
        collection.rows += len(new)
    return {content: (rows[mark], mark) for content, mark in marks.items()}


def pair_raw_files(library: Library, collection: Collection) -> bool:
    """Make each RAW file share the row, and the tile in the results, of the JPEG with its name.

    Return whether any RAW file has lost its JPEG, and so has to be encoded again.
    """
    listed = listed_images(collection.id)
    columns = (Image.id, Image.path, Image.row, Image.fingerprint, Image.companion_of)
    with library.database.read() as db:
        is_raw = (Image.media_type == raw.MEDIA_TYPE) | Image.companion_of.is_not(None)
        raws = db.execute(listed.where(is_raw).with_only_columns(*columns)).all()
        if not raws:
            return False
        query = listed.where(Image.media_type == "image/jpeg").with_only_columns(*columns)
        jpegs = {jpeg.path.rpartition(".")[0].lower(): jpeg for jpeg in db.execute(query)}
    changes = []
    for image in raws:
        jpeg = jpegs.get(image.path.rpartition(".")[0].lower())
        if jpeg is None or jpeg.id == image.id:
            if image.companion_of is not None:
                changes.append(
                    {"id": image.id, "row": None, "fingerprint": None, "companion_of": None}
                )
        elif (jpeg.row, jpeg.id) != (image.row, image.companion_of):
            wanted = {"row": jpeg.row, "fingerprint": jpeg.fingerprint, "companion_of": jpeg.id}
            changes.append({"id": image.id, **wanted})
    if changes:
        with updating(library, collection) as (db, current):
            version = {"version": current.next_version()}
            db.execute(sa.update(Image), [change | version for change in changes])
    return any(change["row"] is None for change in changes)
