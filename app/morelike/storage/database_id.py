"""Ties a data folder to its database, by storing the same random mark in both.

Given the wrong database, an indexer would delete the folder's vectors as leftovers. Given the wrong
folder, it would conclude that the collections' vectors are lost.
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
    """The database's copy of the mark. The table has one record."""

    __tablename__ = "pairing"

    mark: Mapped[str]


def holds(db: Transaction, folder: Path) -> bool:
    mark = _mark_of(folder)
    return mark is not None and mark == db.scalar(sa.select(Pairing.mark))


def make(db: Transaction, folder: Path, name: str, *, lies_in_folder: bool) -> None:
    """Give the folder and the database one mark. Raise Conflict if either belongs to another."""
    file, folder_mark = folder / _FILE, _mark_of(folder)
    database_mark = db.scalar(sa.select(Pairing.mark))
    if folder_mark is not None and any(folder.glob("collections/*/vectors-*")):
        raise Conflict(
            f"{folder} holds collections of another database than {name}. Check --data-dir and "
            "MORELIKE_DATABASE_URL. To change databases, use “morelike backup”, then “morelike "
            "restore” into a new folder."
        )
    if database_mark is not None and not lies_in_folder:
        raise Conflict(
            f"The database {name} belongs to another data folder than {folder}. Give that one "
            f"with --data-dir. If it is lost, restore a backup, or write {database_mark} into "
            f"{file} and scan each collection again."
        )
    write_whole(file, (mark := database_mark or uuid.uuid4().hex).encode())
    if database_mark is None:
        db.add(Pairing(mark=mark))


def _mark_of(folder: Path) -> str | None:
    return (folder / _FILE).read_text().strip() if (folder / _FILE).exists() else None
