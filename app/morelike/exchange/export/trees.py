"""Gives an export a tree of folders that loaders of data sets read, and says what that changes."""

from collections.abc import Sequence
from dataclasses import replace

from morelike.exchange.export import class_folders
from morelike.exchange.export.class_folders import Picture, Tree
from morelike.exchange.export.contents import Export
from morelike.library import lookup
from morelike.names import counted
from morelike.selection.snapshot import Snapshot

FORMATS = ("zip", "copies", "links")
_MOST_NAMED = 3


def laid_out(
    export: Export,
    snapshot: Snapshot,
    every_class: Sequence[str],
    classes: Sequence[str],
    sides: Sequence[str | None],
    parts: Sequence[str] = (),
) -> Export:
    """`classes` and `sides` have an item for each file. A side is one of the split's `parts`."""
    is_beside = [not is_shown for is_shown in export.is_shown]
    pictures = [*map(Picture, export.paths(), export.media_types, classes, sides, is_beside)]
    folders = class_folders.folder_names(every_class)
    filled = {(each.part, each.class_name) for each in pictures}
    used = sorted({name for _, name in filled})
    tree = Tree(
        pictures,
        folders,
        len(used),
        [f"{p}/{folders[name]}" for p in parts for name in used if (p, name) not in filled],
        snapshot.library.settings.max_megapixels,
        [folder.root for each in lookup.every(snapshot.db) for folder in each.folders],
    )
    renamed = [f"“{name}” as “{folders[name]}”" for name in used if folders[name] != name]
    notes = [*export.notes, *_notes(tree, renamed)]
    return replace(export, tree=tree, notes=notes)


def _notes(tree: Tree, renamed: list[str]) -> list[str]:
    notes = []
    if converted := sum(each.needs_converting for each in tree.pictures):
        notes.append(f"Made JPEGs, so that loaders read them: {counted(converted, 'picture')}.")
    if clips := sum(each.is_clip for each in tree.pictures):
        notes.append(f"As they are, and unread by loaders of pictures: {counted(clips, 'clip')}.")
    if raw_files := sum(each.is_beside_jpeg and not each.is_clip for each in tree.pictures):
        notes.append(
            f"Beside their JPEGs, and unread by loaders: {counted(raw_files, 'RAW file')}."
        )
    if renamed:
        notes.append(f"Renamed, so that loaders read them: {_some(renamed)}.")
    if tree.empty_folders:
        notes.append(
            f"Empty, for lack of different pictures: {_some(tree.empty_folders)}. "
            "ImageFolder then needs allow_empty=True."
        )
    return notes


def _some(items: list[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f", and {more:,} more" if more > 0 else "")
