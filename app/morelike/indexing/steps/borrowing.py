"""Takes what another collection has made from the very same files, so none is encoded twice."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import sqlalchemy as sa

from morelike.indexing.read.one_file import Picture
from morelike.indexing.scan.changes import Unread
from morelike.indexing.scan.files import File
from morelike.library import thumbnails
from morelike.library.library import Library
from morelike.library.tables import MAY_BE_MISREAD, Collection, Image, listed_images
from morelike.media.decoding import Header
from morelike.storage.database import in_parts

_HEADER = [field.name for field in fields(Header)]


def borrowed(
    library: Library, collection: Collection, unread: Mapping[str, Unread]
) -> Iterator[tuple[File, Picture]]:
    """Those of the new files that another collection holds unchanged. None is opened.

    Their thumbnails are copied on the way.
    """
    wanted = {path: file for path, (file, candidates) in unread.items() if not candidates}
    for other in library.collections():
        if _can_lend(other, collection) and library.vector_file(other).holds(other.rows):
            theirs = {other.path_of(collection.file(path)): file for path, file in wanted.items()}
            for file, picture in _lent(library, other, theirs, collection.id):
                del wanted[file.path]
                yield file, picture


def _can_lend(other: Collection, collection: Collection) -> bool:
    if other.id == collection.id or other.imported or other.encoding != collection.encoding:
        return False
    return other.rows > 0 and any(collection.overlaps(folder.root) for folder in other.folders)


def _lent(
    library: Library, other: Collection, files: Mapping[str | None, File], to_id: int
) -> Iterator[tuple[File, Picture]]:
    """`files` has each by the path that it would have in the other collection."""
    if not (images := _unchanged(library, other, files)):
        return
    vectors = library.vector_file(other).read(other.rows)
    stores = {kind: stored for kind in other.stores if (stored := library.stored(other, kind))}
    slots = {kind: defaultdict[int, list[int]](list) for kind in stores}
    for kind, stored in stores.items():
        for slot, row in enumerate(stored.rows.tolist()):
            slots[kind][row].append(slot)
    stamps = defaultdict(list)  # A clip has one for each frame.
    for stamp in thumbnails.stamps(library, other.id):
        stamps[stamp.partition("-")[0]].append(stamp)
    for image in images:
        for stamp in stamps[image.content_hash]:
            if content := thumbnails.load(library, other.id, stamp):
                thumbnails.store(library, to_id, stamp, content)
        extras = {
            kind: stores[kind].records[own[image.row]].tobytes()
            for kind, own in slots.items()
            if image.row in own
        }
        header = Header(**{name: getattr(image, name) for name in _HEADER})
        vector = np.array(vectors[image.row])
        yield files[image.path], Picture(image.content_hash, header, vector, None, extras)


def _unchanged(library: Library, other: Collection, files: Mapping[str | None, File]) -> list[Any]:
    names = (*File._fields, "row", "content_hash", *_HEADER)
    query = listed_images(other.id).with_only_columns(*(getattr(Image, name) for name in names))
    query = query.where(Image.row < other.rows)
    query = query.where(Image.stale.is_(None) | Image.stale.not_in(MAY_BE_MISREAD))
    with library.database.read() as db:
        if db.scalar(sa.select(Collection.store).filter_by(id=other.id)) != other.store:
            return []  # Its rows are those of another encoder by now.
        return [
            image
            for paths in in_parts([path for path in files if path])
            for image in db.execute(query.where(Image.path.in_(paths)))
            if image[1:3] == files[image.path][1:]
        ]
