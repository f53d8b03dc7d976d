"""Ties a data folder to its database.

With another database, an indexer would take the folder's vectors for leftovers and clear them.
With another folder, it would take the collections' vectors for lost.
"""

import uuid
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Mapped

from morelike.errors import Conflict
from morelike.storage.database import Table, Transaction
from morelike.storage.files import write_whole

_FILE = "pairing"


class Pairing(Table):
    """It has one row."""

    __tablename__ = "pairing"

    mark: Mapped[str]


def holds(db: Transaction, folder: Path) -> bool:
    mark = _mark_of(folder)
    return mark is not None and mark == db.scalar(sa.select(Pairing.mark))


def make(db: Transaction, folder: Path, name: str, *, lies_in_folder: bool) -> None:
    """Pair the two, unless either has another partner."""
    file, of_folder = folder / _FILE, _mark_of(folder)
    of_database = db.scalar(sa.select(Pairing.mark))
    if of_folder is not None and any(folder.glob("collections/*/vectors-*")):
        raise Conflict(
            f"{folder} holds collections of another database than {name}. Check --data-dir and "
            "MORELIKE_DATABASE_URL. To change databases, use “morelike backup”, then “morelike "
            "restore” into a new folder."
        )
    if of_database is not None and not lies_in_folder:
        raise Conflict(
            f"The database {name} belongs to another data folder than {folder}. Give that one "
            f"with --data-dir. If it is lost, restore a backup, or write {of_database} into "
            f"{file} and scan each collection again."
        )
    write_whole(file, (mark := of_database or uuid.uuid4().hex).encode())
    if of_database is None:
        db.add(Pairing(mark=mark))


def _mark_of(folder: Path) -> str | None:
    return (folder / _FILE).read_text().strip() if (folder / _FILE).exists() else None
