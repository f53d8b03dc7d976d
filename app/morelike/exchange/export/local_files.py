"""Exports to the local disk. Nothing that is there already is ever overwritten."""

import filecmp
import os
import posixpath
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from morelike.errors import Conflict, UserError, explain
from morelike.exchange.export.class_folders import Tree
from morelike.exchange.export.contents import Export
from morelike.exchange.export.file_names import TABLE
from morelike.exchange.export.formats import tables_of
from morelike.names import escape, unescape
from morelike.storage import atomic_folder


def write_new(path: Path, pieces: Iterator[bytes]) -> None:
    with _draft_of(path) as draft, draft.open("wb") as file:
        file.writelines(pieces)


def refuse_inside(export: Export, path: Path) -> None:
    path, others = Path(os.path.realpath(path)), export.tree.picture_folders if export.tree else []
    own = [folder.root for folder in export.collection.folders]
    for root in (*own, *others):
        if path.is_relative_to(root):
            whose = "the" if root in own else "another"
            raise Conflict(
                f"{escape(path)} lies inside {whose} collection's folder, whose pictures are "
                "only ever read. Give a place outside it."
            )


def fill_folder(export: Export, folder: Path, *, links: bool) -> None:
    """With copies or links, in class folders or else below their own subfolders."""
    originals, folder = export.originals(), Path(os.path.realpath(folder))
    refuse_inside(export, folder)
    if export.tree is None:
        _fill_subfolders(originals, folder, links=links)
        return
    # Class folders are whole or absent, since a loader would silently train on just a part.
    with atomic_folder.filling(folder, last_entry=TABLE) as draft:
        _fill_class_folders(export.tree, [file for _, file in originals], draft, links=links)
        for name, content in tables_of(export, "in_folder", export.tree.names):
            (draft / name).write_bytes(content)


def _fill_class_folders(tree: Tree, files: list[Path], folder: Path, *, links: bool) -> None:
    for name in {*map(posixpath.dirname, tree.names), *tree.empty_folders}:
        (folder / name).mkdir(parents=True)
    for file, name, anew in tree.members(files):
        if anew:
            (folder / name).write_bytes(anew)
        elif links:
            (folder / name).symlink_to(file)
        else:
            shutil.copyfile(file, folder / name)


def _fill_subfolders(originals: list[tuple[str, Path]], folder: Path, *, links: bool) -> None:
    """It finishes what an interrupted run began."""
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
