"""A RAW file shares the row, the tile and the answers of the JPEG of the same exposure.

So does a Live Photo's clip. Where the code speaks of a paired RAW file, it means such a clip too.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np
import sqlalchemy as sa

from morelike.library import images, thumbnails
from morelike.library.library import Library
from morelike.library.tables import IS_CLIP, IS_UNLISTED, Image, listed_images
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.media.edit_detection import is_edit
from morelike.media.formats import raw
from morelike.names import composed
from morelike.storage.database import Transaction

# For a query of a whole collection: the file that is shown for its exposure.
IS_SHOWN = Image.companion_of.is_(None)
_IS_PAIRED_RAW = Image.companion_of > 0  # Unlike ~IS_SHOWN, SQLite finds these by the index.

_LONGEST_GAP = timedelta(seconds=2)  # Some cameras date each file as they write it.
_LONGEST_LIVE_PHOTO = 6  # Seconds. Most last three.
_PARTNERS = ("image/jpeg", "image/heif")
# Where phones name the two files of one exposure differently, in lower case.
_DIFFERENCES = re.compile(
    r"""(?<=\d) (\. [a-z_]+ ((-\d{3})?-\d\d)? )+ $  # Pixel: .MP, .RAW-01.COVER, .RAW-02.ORIGINAL
    | (?<![^/]) mv (?=img_[^/]*$)                   # Older motion photos: MVIMG_1 and IMG_1
    | __highres $                                   # Lumia
    | (?<![^/]) raw/ (?=[^/]*$)                     # Huawei and Xiaomi: a subfolder""",
    re.VERBOSE,
)
_TIME_IN_A_NAME = re.compile(r"\d{8}_\d{6}[^/]*$")
_COLUMNS = (
    *(Image.id, Image.path, Image.row, Image.fingerprint, Image.companion_of),
    *(Image.taken_at, Image.camera, Image.content_hash, Image.media_type, Image.duration),
)


def shown_ids(db: Transaction, collection_id: int, ids: Sequence[int]) -> list[int]:
    """For each image, the id of the file that is shown for its exposure."""
    query = sa.select(Image.id, Image.companion_of).where(images.among(collection_id, ids))
    raws, jpegs = images.in_bulk(db, query.where(_IS_PAIRED_RAW))
    jpeg_of = dict(zip(raws.tolist(), jpegs.tolist(), strict=True))
    return [*map(jpeg_of.get, ids, ids)] if jpeg_of else list(ids)


def with_raw_files(db: Transaction, collection_id: int, ids: Sequence[int]) -> list[int]:
    """Each of these images once, and after each JPEG those of its RAW files that are lacking."""
    lacking: dict[int, list[int]] = defaultdict(list)
    given = dict.fromkeys(ids)
    for jpeg, id in zip(*(each.tolist() for each in listed_pairs(db, collection_id)), strict=True):
        lacking[jpeg] += [] if id in given else [id]
    return [each for id in given for each in (id, *lacking.get(id, ()))]


def listed_pairs(db: Transaction, collection_id: int) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the JPEGs, and of the listed RAW files that they are shown for."""
    columns = (Image.companion_of, Image.id, sa.cast(IS_UNLISTED, sa.Integer))
    query = sa.select(*columns).where(Image.collection_id == collection_id, _IS_PAIRED_RAW)
    jpegs, raws, unlisted = images.in_bulk(db, query)
    return jpegs[unlisted == 0], raws[unlisted == 0]


def tiles_in(catalog: Catalog) -> np.ndarray | None:
    """For each listed image, a number that its exposure shares. None if each file is alone."""
    if not (jpegs := catalog.companion_of[catalog.listed]).any():
        return None
    return np.where(jpegs > 0, jpegs, catalog.ids[catalog.listed])


def follows(catalog: Catalog) -> np.ndarray:
    """For each image, whether it is a RAW file whose JPEG is listed, and so stands for it."""
    is_raw = catalog.companion_of > 0
    jpegs = catalog.positions(catalog.companion_of[is_raw])
    is_raw[is_raw] = (jpegs != NO_ROW) & catalog.present[jpegs]
    return is_raw


def count(catalog: Catalog | None) -> int:
    """How many pictures it lists."""
    return 0 if catalog is None else int((catalog.present & ~follows(catalog)).sum())


def new_pairs(library: Library, collection_id: int) -> list[dict[str, Any]]:
    """New values for the RAW files that have found or lost a JPEG. The latter need a vector."""
    listed = listed_images(collection_id).with_only_columns(*_COLUMNS).order_by(Image.id)
    with library.database.read() as db:
        is_short = IS_CLIP & (Image.duration <= _LONGEST_LIVE_PHOTO)
        may_follow = (Image.media_type == raw.MEDIA_TYPE) | is_short
        raws = db.execute(listed.where(may_follow | ~IS_SHOWN)).all()
        if not raws:
            return []
        jpegs = defaultdict(list)
        for jpeg in db.execute(listed.where(Image.media_type.in_(_PARTNERS))):
            jpegs[_exposure_name(jpeg.path)].append(jpeg)

    changes = []
    for image in raws:
        namesakes = [each for each in jpegs[_exposure_name(image.path)] if each.id != image.id]
        namesakes.sort(key=partial(_precedence, image))
        fitting = (each for each in namesakes if _are_one(library, collection_id, image, each))
        if (partner := next(fitting, None)) is None:
            if image.companion_of is not None:
                changes.append(
                    {"id": image.id, "row": None, "fingerprint": None, "companion_of": None}
                )
        elif (partner.row, partner.id) != (image.row, image.companion_of):
            shared = {"row": partner.row, "fingerprint": partner.fingerprint}
            changes.append({"id": image.id, "companion_of": partner.id, **shared})
    return changes


def _stem(path: str) -> str:
    return composed(path.rpartition(".")[0]).lower()


def _exposure_name(path: str) -> str:
    return _DIFFERENCES.sub("", _stem(path))


def _precedence(image: Any, jpeg: Any) -> tuple[bool, int, bool]:
    """The very same name comes first, a JPEG before a HEIC, and then what the phone shows."""
    name = _stem(jpeg.path)
    return name != _stem(image.path), _PARTNERS.index(jpeg.media_type), ".cover" not in name


def _are_one(library: Library, collection_id: int, image: Any, jpeg: Any) -> bool:
    """Cameras reuse names, so the camera and the time decide or, without a time, the pictures."""
    if (length := image.duration or 0) > _LONGEST_LIVE_PHOTO:
        return False
    if image.camera and jpeg.camera and image.camera.lower() != jpeg.camera.lower():
        return False
    if image.taken_at and jpeg.taken_at:
        is_close = abs(image.taken_at - jpeg.taken_at) <= _LONGEST_GAP + timedelta(seconds=length)
        # A phone may take long over its JPEG. But a name with the time in it is not used again.
        # And a clip's time may be in another zone.
        if is_close or not (length or _TIME_IN_A_NAME.search(image.path)):
            return is_close
    one, other = (thumbnails.load(library, collection_id, i.content_hash) for i in (image, jpeg))
    # A backup holds no thumbnails. What was decided with them stands.
    return is_edit(one, other) if one and other else image.companion_of == jpeg.id
