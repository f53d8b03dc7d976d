"""Exports to the local disk. Nothing that is there already is ever overwritten."""

import filecmp
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from morelike.errors import Conflict, UserError, explain
from morelike.exchange.exports import Export
from morelike.names import escape, unescape


def write_new(path: Path, pieces: Iterator[bytes]) -> None:
    with _draft_of(path) as draft, draft.open("wb") as file:
        file.writelines(pieces)


def refuse_inside(export: Export, path: Path) -> None:
    if (path := Path(os.path.realpath(path))).is_relative_to(export.collection.root):
        raise Conflict(
            f"{escape(path)} lies inside the collection's folder, which is only ever read. "
            "Give a place outside it."
        )


def fill_folder(export: Export, folder: Path, *, links: bool) -> None:
    """Copies or links, below their own subfolders. It finishes what an interrupted run began."""
    originals, folder = export.originals(), Path(os.path.realpath(folder))
    refuse_inside(export, folder)
    wanted = {folder / unescape(path): original for path, original in originals}
    there = [target for target in wanted if os.path.lexists(target)]
    if taken := [each for each in there if not _is_export_of(each, wanted[each], links=links)]:
        raise Conflict(
            f"{len(taken):,} of the files, such as {escape(taken[0])}, are already there, with "
            "other content. Nothing was written. Give a new or empty folder."
        )
    if there and len(there) == len(wanted):
        raise Conflict(
            f"All {len(there):,} files are already in {escape(folder)}, so nothing was written. "
            "Give a new or empty folder for another set."
        )
    for target in there:
        del wanted[target]
    folder.mkdir(parents=True, exist_ok=True)
    for target, original in wanted.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        if links:
            target.symlink_to(original)
        else:
            with _draft_of(target) as draft:
                shutil.copy2(original, draft)


def _is_export_of(target: Path, original: Path, *, links: bool) -> bool:
    if target.is_symlink():
        return links and os.path.realpath(target) == os.path.realpath(original)
    return not links and filecmp.cmp(target, original, shallow=False)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """An empty file that takes the name `path` once it is whole, so a part never passes for that.

    Its own name follows from `path`, so that a retry clears away what a killed run left.
    """
    _refuse_taken(path)
    draft = path.with_name(f".morelike-{zlib.crc32(os.fsencode(path.name)):08x}.part")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(exist_ok=False)
    except OSError as error:
        raise UserError(
            f"{escape(path)} cannot be written ({explain(error)}). Check its folder."
        ) from None
    try:
        yield draft
        _refuse_taken(path)
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


def _refuse_taken(path: Path) -> None:
    if os.path.lexists(path):
        raise Conflict(f"{escape(path)} already exists. Give another name, or remove it.")
