"""Fills a folder whole or not at all, even one that cannot be replaced, such as a mount point.

The content is written to a hidden draft inside the folder, and then moved up. One entry is moved
last, so a folder that has that entry has everything.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from morelike.errors import Conflict
from morelike.names import escape
from morelike.storage.files import flush, write_whole

_WORK = ".morelike-unfinished"
# These three lie in it. The last lists the entries that may have been moved up.
_LOCK, _DRAFT, _MOVING = "lock", "draft", "moving.json"
# Besides hidden names, a drive that its owner would call empty may hold these.
_OF_THE_SYSTEM = {
    "lost+found",
    "system volume information",
    "$recycle.bin",
    "#recycle",
    "@eadir",
    "desktop.ini",
    "thumbs.db",
}


@contextmanager
def filling(folder: Path, last_entry: str) -> Iterator[Path]:
    """Gives the draft to write in. What an interrupted attempt left in `folder` is removed."""
    is_new, work = not folder.exists(), folder / _WORK
    _require_empty(folder, last_entry)
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / _LOCK).acquire(blocking=False)
    except Timeout:
        raise Conflict(
            f"Another process is writing to {escape(folder)}. Give another folder."
        ) from None
    try:
        with lock:
            try:
                _require_empty(folder, last_entry)  # Another process may just have finished.
                _clear(folder, last_entry)
                (work / _DRAFT).mkdir()
                yield work / _DRAFT
                _move_up(folder, last_entry)
            finally:
                _clear(folder, last_entry)
    finally:
        with suppress(OSError):  # What cannot be removed now is removed by the next attempt.
            (work / _LOCK).unlink(missing_ok=True)
            work.rmdir()
            if is_new and not (folder / last_entry).exists():
                folder.rmdir()
    if is_new:
        flush(folder.parent)


def is_unfinished(folder: Path, last_entry: str) -> bool:
    return (folder / _WORK).is_dir() and not (folder / last_entry).exists()


def _require_empty(folder: Path, last_entry: str) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise Conflict(f"{escape(folder)} already exists, as a file. Give a new or empty folder.")
    if others := set(_names_in(folder)) - set(_left_over(folder, last_entry)):
        raise Conflict(
            f"{escape(folder)} already exists, and holds {escape(min(others))}. Give a new or "
            "empty folder."
        )


def _names_in(folder: Path) -> list[str]:
    names = (entry.name for entry in folder.iterdir())
    return [name for name in names if name[0] != "." and name.lower() not in _OF_THE_SYSTEM]


def _left_over(folder: Path, last_entry: str) -> list[str]:
    """The entries that an attempt moved up before it was interrupted."""
    moving = folder / _WORK / _MOVING
    if not (is_unfinished(folder, last_entry) and moving.exists()):
        return []
    moved = json.loads(moving.read_text())
    return [name for name in _names_in(folder) if name in moved]


def _move_up(folder: Path, last_entry: str) -> None:
    draft = folder / _WORK / _DRAFT
    for path in draft.rglob("*"):
        if not path.is_symlink():  # Flushing would open the file that it leads to, for writing.
            flush(path)
    names = [entry.name for entry in draft.iterdir() if entry.name != last_entry]
    write_whole(folder / _WORK / _MOVING, json.dumps(names).encode())
    for group in (names, [last_entry]):
        for name in group:
            (draft / name).rename(folder / name)
        flush(folder)


def _clear(folder: Path, last_entry: str) -> None:
    for path in [
        *(folder / name for name in _left_over(folder, last_entry)),
        folder / _WORK / _DRAFT,
    ]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    (folder / _WORK / _MOVING).unlink(missing_ok=True)
