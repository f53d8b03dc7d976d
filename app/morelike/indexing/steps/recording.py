"""Writes what a scan found into a collection. The caller must hold the collection's lock."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Literal, NamedTuple

import numpy as np
import sqlalchemy as sa

from morelike.indexing.read.one_file import NoPicture, Picture
from morelike.indexing.scan.changes import Changes, Known
from morelike.indexing.scan.files import File
from morelike.indexing.scan.surveying import Survey
from morelike.library import thumbnails
from morelike.library.library import Library
from morelike.library.tables import Collection, Image, PassedOver, WaitingFile
from morelike.library.vectors.file import fingerprint
from morelike.storage.database import Transaction, in_parts


class Result(NamedTuple):
    """A file that has been read."""

    file: File
    candidates: Sequence[Known]
    outcome: Picture | NoPicture
    image_id: int | None  # The candidate that it is, if any. The others are missing.
    reserved_id: int | None  # Its id if it is new. See reserved_ids.py.
    stale: Literal["tags"] | None = None


class Superseded(Exception):
    """The collection was removed, stopped, or given other folders or another encoder meanwhile."""


def unless_superseded(db: Transaction, begun: Collection) -> Collection:
    """The collection as it is now."""
    current = db.get(Collection, begun.id)
    if current is None or current.is_stopped or _task_of(current) != _task_of(begun):
        raise Superseded
    return current


def _task_of(collection: Collection) -> object:
    return collection.store, collection.places, collection.next_encoder


@contextmanager
def updating(library: Library, begun: Collection) -> Iterator[tuple[Transaction, Collection]]:
    """Open a write transaction, or raise Superseded."""
    with library.database.write() as db:
        yield db, unless_superseded(db, begun)


def record_scan(library: Library, collection: Collection, survey: Survey, changes: Changes) -> None:
    """Store the changes that need no decoding."""
    found = [{"id": id, "missing": False, **file._asdict()} for id, file in changes.found]
    vanished = [
        {"id": image.id, "missing": True, "left_out": survey.leaves_out(image.path)}
        for image in changes.vanished
    ]
    # A file that has moved may have other sidecars in its new place.
    to_date = [*survey.with_other_sidecars(), *(file.path for _, file in changes.found)]
    with updating(library, collection) as (db, current):
        for updates in (found, vanished):
            if updates:
                version = {"version": current.next_version()}
                db.execute(sa.update(Image), [update | version for update in updates])
        for paths in in_parts(to_date):
            those = (
                Image.collection_id == current.id,
                Image.path.in_(paths),
                Image.stale.is_(None),
            )
            db.connection().execute(sa.update(Image).where(*those).values(stale="tags"))
        for ids in in_parts(list(survey.outdated)):
            db.connection().execute(sa.delete(PassedOver).where(PassedOver.id.in_(ids)))
        db.add_all(
            PassedOver(collection_id=collection.id, path=path, **note._asdict())
            for path, note in survey.notes.items()
        )


def record_changes(library: Library, collection: Collection, changes: list[dict[str, Any]]) -> None:
    """Each has an image's id, and new values for some of its columns."""
    with updating(library, collection) as (db, current):
        version = {"version": current.next_version()}
        db.execute(sa.update(Image), [change | version for change in changes])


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
        for second, frame in picture.frame_thumbnails.items():
            stamp = thumbnails.of_frame(picture.content_hash, second)
            thumbnails.store(library, collection.id, stamp, frame)

    with updating(library, collection) as (db, current):
        places = _store_vectors(library, db, current, pictures)
        waited = WaitingFile.id.in_([each.reserved_id for each in results if each.reserved_id])
        db.connection().execute(sa.delete(WaitingFile).where(waited))
        for file, candidates, outcome, image_id, reserved_id, stale in results:
            for candidate in candidates:
                if candidate.id != image_id and not candidate.missing:
                    gone = db.get_one(Image, candidate.id)
                    gone.missing, gone.left_out, gone.version = True, False, current.next_version()
            if isinstance(outcome, NoPicture):
                db.add(
                    PassedOver(collection_id=current.id, reason=outcome.reason, **file._asdict())
                )
                continue
            if image_id is not None:
                image = db.get_one(Image, image_id)
            else:
                image = Image(id=reserved_id, collection_id=current.id)
                db.add(image)
            for column, value in (file._asdict() | asdict(outcome.header)).items():
                setattr(image, column, value)
            content = image.content_hash = outcome.content_hash
            image.row, image.fingerprint = places.get(content) or indexed[content]
            image.missing, image.stale, image.version = False, stale, current.next_version()


def store_extras(
    library: Library, collection: Collection, extras: Mapping[int, Mapping[str, bytes]]
) -> None:
    """Append each row's records to the stores that are in use. Call it in a write transaction."""
    for kind, store in collection.stores_in_use.items():
        if records := {row: each[kind] for row, each in extras.items() if kind in each}:
            files = library.store_files(collection, kind)
            held = files.append(store.held, list(records), list(records.values()))
            collection.set_store(kind, store._replace(held=held))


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
    extras = {p.content_hash: p.extras for p in read if p.vector is not None}
    new: list[np.ndarray] = []
    new_extras: dict[int, dict[str, bytes]] = {}
    for content, mark in marks.items():
        if mark not in rows:
            rows[mark] = collection.rows + len(new)
            new.append(vectors[content])
            new_extras[rows[mark]] = extras[content]
    if new:
        library.vector_file(collection).append(collection.rows, np.array(new))
        collection.rows += len(new)
        store_extras(library, collection, new_extras)
    return {content: (rows[mark], mark) for content, mark in marks.items()}
