"""Gives a collection the vectors of another encoder. The old ones serve until all are made."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from morelike.encoders.base import Encoder, Report
from morelike.indexing.manage import folders
from morelike.indexing.read.one_file import Picture
from morelike.indexing.read.readers import Job, Reader, in_commits
from morelike.indexing.steps import extras
from morelike.indexing.steps.recording import updating
from morelike.learning.geometry.structure import in_chunks
from morelike.library.extras import EXTRAS, files_at
from morelike.library.library import Library
from morelike.library.stacks import exposures
from morelike.library.tables import Collection, Image, Store, listed_images
from morelike.library.vectors.file import VectorFile, fingerprint
from morelike.library.vectors.record_files import RecordFiles

DRAFTS = "next-*"
_HASH_LENGTH = 64


class Draft:
    """The new vectors so far, their extras, and the content hash of each. All only grow."""

    def __init__(self, home: Path, encoder: Encoder, kinds: Sequence[str]) -> None:
        name = hashlib.sha256(f"{encoder.name} {encoder.revision}".encode()).hexdigest()[:32]
        self.vectors = VectorFile(home / f"next-{name}.f32")
        self._hashes = home / f"next-{name}.hashes"
        text = self._hashes.read_text("latin-1") if self._hashes.exists() else ""
        starts = range(0, len(text) - _HASH_LENGTH + 1, _HASH_LENGTH)
        self.contents = [text[start : start + _HASH_LENGTH] for start in starts]
        if not (self.contents and self.vectors.holds(len(self.contents))):
            self.contents = []
            self._hashes.unlink(missing_ok=True)
            self.vectors.create(encoder.dimensions, encoder.name, encoder.revision)
            self._hashes.touch()
        self.extras = {k: files_at(home / f"next-{k}-{name}", k, encoder.name) for k in EXTRAS}
        for kind in EXTRAS.keys() - kinds:
            # What a crash left in them must not pass for the records of later pictures.
            for file in self.extras.pop(kind).paths:
                file.unlink(missing_ok=True)
        # A record's row is its vector's place here. Extras that are lacking are added later.
        for files in self.extras.values():
            files.cut_to(int((files.rows(files.count()) < len(self.contents)).sum()))

    def add(self, pictures: Sequence[Picture]) -> None:
        """A hash is written only once its vector is on the disk."""
        self.vectors.append(len(self.contents), np.array([each.vector for each in pictures]))
        places = range(len(self.contents), len(self.contents) + len(pictures))
        for kind, files in self.extras.items():
            files.append(files.count(), places, [each.extras[kind] for each in pictures])
        os.truncate(self._hashes, len(self.contents) * _HASH_LENGTH)
        with self._hashes.open("a") as file:
            file.writelines(each.content_hash for each in pictures)
        self.contents += [each.content_hash for each in pictures]


def reencode(
    library: Library, collection: Collection, encoder: Encoder, reader: Reader, report: Report
) -> int:
    """Return how many pictures this run encoded. One that cannot be read is left with no row."""
    columns = (Image.id, Image.path, Image.content_hash)
    with library.database.read() as db:
        listed = listed_images(collection.id).with_only_columns(*columns).order_by(Image.id)
        images = db.execute(listed).all()
        shown = exposures.shown_ids(db, collection.id, [image.id for image in images])
    own = {image.id: image for image in images}
    # A RAW file that shares a JPEG's tile takes its vector too.
    sources = {image.id: own.get(id, image) for image, id in zip(images, shown, strict=True)}
    paths = {source.content_hash: source.path for source in sources.values()}

    kinds = extras.wanted(library, collection, encoder.name)
    draft = Draft(library.home(collection.id), encoder, kinds)
    drafted, encoded = set(draft.contents), 0
    waiting = [path for content, path in paths.items() if content not in drafted]
    activity, done = f"Encoding the pictures with {encoder.name}", len(paths) - len(waiting)
    job = Job(collection.file, waiting, encoder, (), library.settings, report)
    with closing(reader(job)) as outcomes:
        for some in in_commits(outcomes):
            if pictures := [each for each in some if isinstance(each, Picture)]:
                draft.add(pictures)
            done, encoded = done + len(some), encoded + len(pictures)
            report(activity, done, len(paths))
    with library.database.read() as db:  # The drive may have been unplugged meanwhile.
        folders.require_files_in(db, collection, collection.folders)
    _switch(library, collection, encoder, draft, {i: s.content_hash for i, s in sources.items()})
    return encoded


def _switch(
    library: Library,
    collection: Collection,
    encoder: Encoder,
    draft: Draft,
    contents: dict[int, str | None],
) -> None:
    """Write the distinct vectors into a new store, then change to it in one transaction."""
    vectors = draft.vectors.read(len(draft.contents))
    drafted: dict[str | None, int] = {content: at for at, content in enumerate(draft.contents)}
    rows: dict[int, int] = {}  # By fingerprint.
    order: list[int] = []
    updates = []
    for id, content in contents.items():
        if (at := drafted.get(content)) is not None:
            if (mark := fingerprint(vectors[at])) not in rows:
                rows[mark] = len(order)
                order.append(at)
            updates.append({"id": id, "row": rows[mark], "fingerprint": mark})

    store = folders.new_store()
    file, written = library.vector_file(Collection(id=collection.id, store=store)), 0
    file.create(encoder.dimensions, encoder.name, encoder.revision)
    for part in in_chunks(np.array(order, int)):
        file.append(written, vectors[part])
        written += len(part)
    stores = {}
    for kind in draft.extras:
        target = files_at(library.home(collection.id) / f"{kind}-{store}", kind, encoder.name)
        held = _copy_extras(draft, kind, np.array(order, int), target)
        stores[kind] = Store(store, held, 0 if EXTRAS[kind].only_clips else written - held)
    with updating(library, collection) as (db, current):
        folders.start_vectors_afresh(db, current, encoder.name)
        current.store, current.rows, current.stores = store, written, stores
        if updates:
            db.execute(sa.update(Image), updates)


def _copy_extras(draft: Draft, kind: str, order: np.ndarray, target: RecordFiles) -> int:
    """`order` has each new row's place in the draft. Return how many records were copied."""
    held, files, row_of = 0, draft.extras[kind], np.full(len(draft.contents), -1)
    row_of[order] = np.arange(len(order))
    records, rows = files.records(files.count()), row_of[files.rows(files.count())]
    for slots in in_chunks(np.flatnonzero(rows >= 0)):
        held = target.append(
            held, rows[slots].tolist(), [each.tobytes() for each in records[slots]]
        )
    return held
