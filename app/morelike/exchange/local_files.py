"""Exports to the local disk. Nothing that is there already is ever overwritten."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from morelike.errors import Conflict
from morelike.exchange.exports import Export
from morelike.names import escape, unescape


def write_new(path: Path, pieces: Iterator[bytes]) -> None:
    try:
        file = path.open("xb")
    except FileExistsError:
        raise Conflict(f"{escape(path)} already exists. Give another name, or remove it.") from None
    try:
        with file:
            file.writelines(pieces)
    except BaseException:
        path.unlink()  # A part must not pass for the whole.
        raise


def fill_folder(export: Export, folder: Path, *, links: bool) -> None:
    """Copies or links, below their own subfolders."""
    originals, folder = export.originals(), Path(os.path.realpath(folder))
    if folder.is_relative_to(export.collection.root):
        raise Conflict(
            f"{escape(folder)} lies inside the collection's folder, which is only ever read. "
            "Give a folder outside it."
        )
    targets = [folder / unescape(path) for path, _ in originals]
    if taken := [target for target in targets if os.path.lexists(target)]:
        raise Conflict(
            f"{len(taken):,} of the files, such as {escape(taken[0])}, are already there. "
            "Nothing was written. Give a new or empty folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for target, (_, original) in zip(targets, originals, strict=True):
        target.parent.mkdir(parents=True, exist_ok=True)
        if links:
            target.symlink_to(original)
            continue
        with original.open("rb") as source:
            write_new(target, iter(partial(source.read, 2**20), b""))
        shutil.copystat(original, target)
