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
from morelike.indexing.steps import regions
from morelike.indexing.steps.recording import updating
from morelike.learning.geometry.structure import in_chunks
from morelike.library.library import Library
from morelike.library.stacks import exposures
from morelike.library.tables import Collection, Image, listed_images
from morelike.library.vectors.file import VectorFile, fingerprint
from morelike.library.vectors.region_files import RegionFiles

DRAFTS = "next-*"
_HASH_LENGTH = 64


class Draft:
    """The new vectors so far, their regions, and the content hash of each. All only grow."""

    def __init__(self, home: Path, encoder: Encoder, *, with_regions: bool) -> None:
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
        self.regions = RegionFiles(home / f"next-{name}", encoder)
        self._with_regions = with_regions
        if not with_regions:  # What a crash left in them must not pass for later pictures' regions.
            for file in self.regions.paths:
                file.unlink(missing_ok=True)
        # Regions are kept for the first vectors only, with no gap. Any others are added later.
        self.regions_held = min(self.regions.count(), len(self.contents))

    def add(self, pictures: Sequence[Picture]) -> None:
        """A hash is written only once its vector is on the disk."""
        self.vectors.append(len(self.contents), np.array([each.vector for each in pictures]))
        if self._with_regions and self.regions_held == len(self.contents):
            rows = range(self.regions_held, self.regions_held + len(pictures))
            self.regions.append(self.regions_held, rows, [p.regions or b"" for p in pictures])
            self.regions_held += len(pictures)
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

    with_regions = regions.is_wanted(library, collection, encoder.name)
    draft = Draft(library.home(collection.id), encoder, with_regions=with_regions)
    drafted, encoded = set(draft.contents), 0
    waiting = [path for content, path in paths.items() if content not in drafted]
    activity, done = f"Encoding the pictures with {encoder.name}", len(paths) - len(waiting)
    job = Job(collection.root, waiting, encoder, (), library.settings, report)
    with closing(reader(job)) as outcomes:
        for some in in_commits(outcomes):
            if pictures := [each for each in some if isinstance(each, Picture)]:
                draft.add(pictures)
            done, encoded = done + len(some), encoded + len(pictures)
            report(activity, done, len(paths))
    with library.database.read() as db:  # The drive may have been unplugged meanwhile.
        folders.require_files_in(db, collection, collection.root)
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
    named = Collection(id=collection.id, encoder=encoder.name, regions_store=store)
    held = _copy_regions(draft, np.array(order, int), library.region_files(named))
    with updating(library, collection) as (db, current):
        folders.start_vectors_afresh(db, current, encoder.name)
        current.store, current.rows = store, written
        if held:
            current.regions_store, current.regions_held = store, held
            current.regions_lacking = written - held
        if updates:
            db.execute(sa.update(Image), updates)


def _copy_regions(draft: Draft, order: np.ndarray, target: RegionFiles) -> int:
    """`order` has each new row's place in the draft. Return how many rows got regions."""
    held, whole = 0, min(draft.regions_held, draft.regions.count())
    records = draft.regions.records(whole)
    for rows in in_chunks(np.flatnonzero(order < whole)):
        target.append(held, rows.tolist(), [each.tobytes() for each in records[order[rows]]])
        held += len(rows)
    return held
