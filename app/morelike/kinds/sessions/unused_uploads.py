"""Removes the uploads that no search uses, now or in a step that Undo could bring back."""

import time
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from morelike.library.library import Library
from morelike.library.tables import Upload
from morelike.storage.database import Transaction
from morelike.teaching.tables import StepRecord

GRACE = timedelta(days=1)  # A script uploads a picture first, and starts its search afterwards.


def remove_unused_uploads(library: Library) -> None:
    # Uploading a picture again writes its file again, so a file's time is that of its last upload.
    files = (library.settings.data_dir / "uploads").glob("*")
    latest = time.time() - GRACE.total_seconds()
    old = {}
    for file in files:
        with suppress(FileNotFoundError):  # Another server has just removed it.
            if file.stat().st_mtime < latest:
                old[file.name] = file
    if not old:
        return
    with library.database.write() as db:
        used = _used_ids(db)
        uploads = db.scalars(sa.select(Upload)).all()
        for upload in uploads:
            if upload.id not in used and upload.content_hash in old:
                db.delete(upload)
    for name in old.keys() - {upload.content_hash for upload in uploads if upload.id in used}:
        old[name].unlink(missing_ok=True)


def _used_ids(db: Transaction) -> set[int]:
    used: set[int] = set()
    for settings in db.scalars(
        sa.select(StepRecord.settings).where(StepRecord.settings.is_not(None))
    ):
        used.update(settings["query"]["upload_ids"] if settings and "query" in settings else [])
        used.update(crop["upload_id"] for crop in (settings or {}).get("crops", []))
    return used
