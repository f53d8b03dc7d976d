"""Sets an id aside for each file that is about to be read.

Ids then follow the paths, whatever the order of reading, and however often it is interrupted. A
collection's pictures are listed by id, and the copy with the lowest id stands for the others.
"""

from collections.abc import Sequence
from pathlib import Path

import sqlalchemy as sa

from morelike.indexing.read.one_file import is_picture_by_name
from morelike.indexing.steps.recording import updating
from morelike.library.library import Library
from morelike.library.tables import Collection, Image, WaitingFile
from morelike.media import formats, sidecars
from morelike.storage.copying import reserve_ids
from morelike.storage.database import in_parts


def reserve(library: Library, collection: Collection, paths: Sequence[str]) -> dict[str, int]:
    """Make these the collection's waiting files. Return the id of each that may be a picture."""
    wanted = {
        path: is_picture_by_name(Path(path))
        for path in paths
        if not (sidecars.may_be_sidecar(path) or formats.is_never_opened(Path(path)))
    }
    ours = sa.select(WaitingFile.path, WaitingFile.id).filter_by(collection_id=collection.id)
    with library.database.read() as db:
        ids = dict(db.execute(ours).all())
    # Short transactions, so that no answer waits for them.
    for gone in in_parts([ids.pop(path) for path in list(ids) if path not in wanted]):
        with updating(library, collection) as (db, _):
            db.connection().execute(sa.delete(WaitingFile).where(WaitingFile.id.in_(gone)))
    for new in in_parts([path for path in wanted if path not in ids]):
        with updating(library, collection) as (db, current):
            ids |= zip(new, reserve_ids(db, Image.__tablename__, len(new)), strict=True)
            current.arriving_from = current.arriving_from or ids[new[0]]
            ours_too = {"collection_id": collection.id}
            records = [{"id": ids[p], "path": p, "is_picture": wanted[p], **ours_too} for p in new]
            db.connection().execute(sa.insert(WaitingFile), records)
    return ids
