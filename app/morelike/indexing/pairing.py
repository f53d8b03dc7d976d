"""A RAW file shares the row, and the tile in the results, of the JPEG of the same exposure."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from morelike.indexing.recording import updating
from morelike.library import thumbnails
from morelike.library.library import Library
from morelike.library.tables import Collection, Image, listed_images
from morelike.media.formats import raw
from morelike.media.likeness import is_edit
from morelike.names import composed

_LONGEST_GAP = timedelta(seconds=2)  # Some cameras date each file as they write it.
_COLUMNS = (
    *(Image.id, Image.path, Image.row, Image.fingerprint, Image.companion_of),
    *(Image.taken_at, Image.camera, Image.content_hash),
)


def pair_raw_files(library: Library, collection: Collection) -> bool:
    """Return whether any RAW file has lost its JPEG, and so has to be encoded again."""
    listed = listed_images(collection.id).with_only_columns(*_COLUMNS).order_by(Image.id)
    with library.database.read() as db:
        is_raw = (Image.media_type == raw.MEDIA_TYPE) | Image.companion_of.is_not(None)
        raws = db.execute(listed.where(is_raw)).all()
        if not raws:
            return False
        jpegs = defaultdict(list)
        for jpeg in db.execute(listed.where(Image.media_type == "image/jpeg")):
            jpegs[_stem(jpeg.path)].append(jpeg)
    changes = []
    for image in raws:
        namesakes = (each for each in jpegs[_stem(image.path)] if each.id != image.id)
        fitting = (each for each in namesakes if _one_exposure(library, collection, image, each))
        if (partner := next(fitting, None)) is None:
            if image.companion_of is not None:
                changes.append(
                    {"id": image.id, "row": None, "fingerprint": None, "companion_of": None}
                )
        elif (partner.row, partner.id) != (image.row, image.companion_of):
            shared = {"row": partner.row, "fingerprint": partner.fingerprint}
            changes.append({"id": image.id, "companion_of": partner.id, **shared})
    if changes:
        with updating(library, collection) as (db, current):
            version = {"version": current.next_version()}
            db.execute(sa.update(Image), [change | version for change in changes])
    return any(change["row"] is None for change in changes)


def _stem(path: str) -> str:
    return composed(path.rpartition(".")[0]).lower()


def _one_exposure(library: Library, collection: Collection, image: Any, jpeg: Any) -> bool:
    """Cameras reuse names, so the camera and the time decide or, without a time, the pictures."""
    if image.camera and jpeg.camera and image.camera.lower() != jpeg.camera.lower():
        return False
    if image.taken_at and jpeg.taken_at:
        return abs(image.taken_at - jpeg.taken_at) <= _LONGEST_GAP
    one, other = (thumbnails.load(library, collection.id, i.content_hash) for i in (image, jpeg))
    # A backup holds no thumbnails. What was decided with them stands.
    return is_edit(one, other) if one and other else image.companion_of == jpeg.id
