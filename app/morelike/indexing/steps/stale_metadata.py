"""Reads again the images that a changed sidecar or a migration has marked as stale.

A migration marks "pixels" when a format is decoded in another way than before. Such a picture
keeps its vector if its thumbnail comes out the same. It marks "depth" if that concerns only
16-bit files, so that the others need not be decoded.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import Any

import sqlalchemy as sa

from morelike.encoders.base import Report
from morelike.errors import UserError
from morelike.indexing.read.readers import lower_priority
from morelike.indexing.steps.recording import updating
from morelike.library import thumbnails
from morelike.library.library import Library
from morelike.library.tables import MAY_BE_MISREAD, Collection, Image
from morelike.media import decoding, placeholders
from morelike.names import printable

_log = logging.getLogger(__name__)
_IMAGES_A_COMMIT = 200
_COLUMNS = (Image.id, Image.path, Image.stale, Image.content_hash)


def refresh(library: Library, collection: Collection, report: Report) -> bool:
    """Return whether any image has lost its vector, because that was made from wrong pixels."""
    ours = Image.collection_id == collection.id
    with library.database.read() as db:
        query = sa.select(*_COLUMNS).where(ours, Image.stale.is_not(None), ~Image.missing)
        stale = db.execute(query).all()
    any_misread = False
    with ThreadPoolExecutor(library.settings.workers, "refresh", lower_priority) as pool:
        for start in range(0, len(stale), _IMAGES_A_COMMIT):
            report("Reading dates", start, len(stale))
            some = stale[start : start + _IMAGES_A_COMMIT]
            read = [*filter(None, pool.map(partial(_read_again, library, collection), some))]
            if not read:
                continue
            misread = [content for _, content in read if content]
            with updating(library, collection) as (db, current):
                version = current.next_version()
                db.execute(sa.update(Image), [values for values, _ in read])
                if misread:  # Copies share the thumbnail, so only now can they be told to be wrong.
                    wrong = sa.update(Image).where(ours, Image.content_hash.in_(misread))
                    db.execute(
                        wrong.values(row=None, fingerprint=None, corrected=True, version=version)
                    )
                    any_misread = True
    return any_misread


def _read_again(
    library: Library, collection: Collection, image: Any
) -> tuple[dict[str, Any], str | None] | None:
    """The image's new values and, if it was misread, its content hash. None leaves it stale."""
    path, values, misread = collection.file(image.path), {}, False
    try:
        if placeholders.is_placeholder(path.stat()):
            return None
        if image.stale in MAY_BE_MISREAD:
            with path.open("rb") as file:
                source = decoding.open_source(file)
                values = asdict(decoding.header_of(source))
                if image.stale == "pixels" or source.is_deep:
                    pixels = decoding.pixels_of(source, library.settings.max_megapixels)
                    stored = thumbnails.load(library, collection.id, image.content_hash)
                    misread = stored != decoding.as_jpeg(pixels, decoding.THUMBNAIL_SIDE)
        values |= decoding.facts_in(decoding.tags_of(path))
    except (OSError, UserError) as error:
        _log.warning("%s is read again at the next scan: %s", printable(image.path), error)
        return None
    return values | {"id": image.id, "stale": None}, image.content_hash if misread else None
