"""Recognises a collection's folder in another place, from a sample of its files."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from morelike.indexing.scan.changes import hash_of
from morelike.library.folder import Folder
from morelike.library.tables import Collection, Image
from morelike.names import unescape
from morelike.storage.database import Transaction

_SAMPLE = 20


class Sampled(NamedTuple):
    path: str  # Relative to its folder.
    size: int | None
    content_hash: str | None  # None for the picture of an imported vector.


def sample_of(db: Transaction, collection: Collection, folder: Folder) -> list[Sampled]:
    """Of its present images or, if there are none, of the missing ones."""
    query = sa.select(Image.path, Image.size, Image.content_hash, Image.missing)
    query = query.where(Image.collection_id == collection.id, Image.size.is_not(None))
    query = query.where(collection.lies_in(folder, Image.path))
    # Fingerprints are hashes, so their order spreads the sample over all subfolders.
    found = db.execute(query.order_by(Image.missing, Image.fingerprint).limit(_SAMPLE)).all()
    alike = [image for image in found if image.missing == found[0].missing]
    return [Sampled(image.path.removeprefix(folder.prefix), *image[1:3]) for image in alike]


def with_same_size(folder: Path, sample: Sequence[Sampled]) -> list[Sampled]:
    found = []
    for file in sample:
        with suppress(OSError):
            if _place_of(file.path, folder).stat().st_size == file.size:
                found.append(file)
    return found


def with_same_content(folder: Path, sample: Sequence[Sampled]) -> list[Sampled]:
    return [
        file
        for file in with_same_size(folder, sample)
        if file.content_hash is None or file.content_hash == hash_of(_place_of(file.path, folder))
    ]


def may_have_moved(db: Transaction, collection: Collection, folder: Folder, place: Path) -> bool:
    """Whether most of its files lie in that place, and none can be found in its own."""
    sample = sample_of(db, collection, folder)
    if with_same_size(folder.root, sample):
        return False
    return len(with_same_content(place, sample)) > len(sample) / 2


def holds_copies(folder: Folder, place: Path) -> bool:
    """A file keeps its inode when it is moved within a drive, and a copy gets a new one."""
    if folder.inodes is None:
        return False
    return not folder.inodes.items() & inodes_in(place, folder.inodes).items()


def inodes_in(folder: Path, paths: Iterable[str]) -> dict[str, int]:
    inodes = {}
    for path in paths:
        with suppress(OSError):
            inodes[path] = _place_of(path, folder).stat().st_ino
    return inodes


def _place_of(path: str, folder: Path) -> Path:
    """A copy to or from a Mac may have changed how the accents in its names are written."""
    forms = (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))
    places = [folder / unescape(form) for form in forms]
    return next(filter(os.path.exists, places), places[0])
