"""The export of a classifier: which pictures, their classes, their split and their folders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from morelike.errors import UserError
from morelike.exchange import class_folders, exports, splits
from morelike.exchange.class_folders import Picture, Tree
from morelike.exchange.exports import Export, Wishes
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import NONE_OF_THESE
from morelike.library.tables import Collection
from morelike.media.formats import raw
from morelike.names import counted, unescape

_AS_FOLDERS = ("zip", "copies", "links")
_WITHOUT_A_TABLE = ("paths", "paths0", "xmp")
_MOST_NAMED = 3


@dataclass(frozen=True)
class Selection:
    """The options that only a classifier's export has."""

    classes: tuple[str, ...] = ()  # With none named, all.
    min_confidence: float = 0
    shares: splits.Shares | None = None
    seed: int | None = None  # By default, the classifier's.
    with_none: bool = False  # “None of these” gets a class folder too.


def checked_selection(
    classes: Sequence[str] | None,
    min_confidence: float | None,
    split: str | None,
    seed: int | None,
    with_none: bool,
) -> Selection:
    """A blank value, as a form sends it, is no value."""
    if not 0 <= (min_confidence or 0) <= 1:
        raise UserError("The least confidence must lie between 0 and 1. Write 90% as 0.9.")
    shares = splits.read_shares(split) if split and split.strip() else None
    named = tuple(name for name in classes or () if name.strip())
    return Selection(named, min_confidence or 0, shares, seed, with_none)


def of_classifier(
    classifier: Classifier, scope: str | None, format: str, wishes: Wishes, selection: Selection
) -> Export:
    if (scope := exports.checked_scope(classifier, scope)) == "answers":
        if selection.classes or selection.min_confidence or selection.shares:
            raise UserError(
                "The answers are a table of every vote. To split them, or to choose by class or "
                "confidence, use the scope “answered”."
            )
        return exports.of_subject(classifier, scope, wishes)
    if selection.shares and format in _WITHOUT_A_TABLE:
        raise UserError(f"The format {format} has no place for a split. Export csv, json or zip.")
    results = classifier.narrowed(scope, selection.classes, selection.min_confidence)
    found = wishes.part_of({"id": results.ids, "tile": results.tiles}, results.tiles)
    ids, tiles = found["id"], found["tile"]
    columns = {"id": ids, **classifier.result_columns(ids), "split": [None] * len(ids)}
    export = exports.of_columns(classifier, scope, columns, wishes)
    beside_jpeg = _beside_jpegs(export, tiles)
    if selection.shares:
        export = _with_split(export, classifier, ids, beside_jpeg, selection)
    # The split comes first, so that it is the same in every format.
    if format in _AS_FOLDERS:
        if not selection.with_none and not selection.classes:  # A named class was asked for.
            export = _without_none(export)
        export = _in_folders(export, classifier, beside_jpeg, list(selection.shares or ()))
    if selection.shares:
        sizes = Counter(export.columns["split"])
        parts = ", ".join(f"{sizes[part]:,} in {part}" for part in selection.shares)
        export = replace(export, notes=[f"The split has {parts}.", *export.notes])
    return export


def _beside_jpegs(export: Export, tiles: Sequence[int]) -> set[str]:
    """The paths of the RAW files whose JPEGs are in the export too."""
    files = [*zip(export.paths(), export.media_types, tiles, strict=True)]
    shown = {tile for _, media_type, tile in files if media_type != raw.MEDIA_TYPE}
    return {path for path, type, tile in files if type == raw.MEDIA_TYPE and tile in shown}


def _with_split(
    export: Export,
    classifier: Classifier,
    ids: Sequence[int],
    beside_jpeg: set[str],
    selection: Selection,
) -> Export:
    """A RAW file and its JPEG count as one picture."""
    assert selection.shares and classifier.fit.whole
    seed = classifier.settings.seed if selection.seed is None else selection.seed
    chains = splits.chains_of(classifier.collection, classifier.fit.whole, ids)
    index_of = {each.name: index for index, each in enumerate(classifier.classes)}
    pictures = [
        splits.Picture(path, index_of[name], chain)
        for path, name, chain in zip(export.paths(), export.columns["class"], chains, strict=True)
        if path not in beside_jpeg
    ]
    part_of = splits.split(pictures, selection.shares, seed)
    return replace(
        export,
        columns={**export.columns, "split": [part_of[chain] for chain in chains]},
        settings=export.settings | {"split": {"shares": selection.shares, "seed": seed}},
    )


def _without_none(export: Export) -> Export:
    kept = [at for at, name in enumerate(export.columns["class"]) if name != NONE_OF_THESE.name]
    if len(kept) == export.total:
        return export
    left_out = counted(export.total - len(kept), "picture")
    return replace(export.only(kept), notes=[f"Left out: {left_out} in “{NONE_OF_THESE.name}”."])


def _in_folders(
    export: Export, classifier: Classifier, beside_jpeg: set[str], parts: list[str]
) -> Export:
    cells = (export.paths(), export.media_types, export.columns["class"], export.columns["split"])
    pictures = [Picture(*own, own[0] in beside_jpeg) for own in zip(*cells, strict=True)]
    folders = class_folders.folder_names([each.name for each in classifier.classes])
    filled = {(each.part, each.class_name) for each in pictures}
    used = sorted({name for _, name in filled})
    tree = Tree(
        class_folders.paths_in_tree(pictures, folders),
        [each.needs_converting for each in pictures],
        [f"{p}/{folders[name]}" for p in parts for name in used if (p, name) not in filled],
        classifier.snapshot.library.settings.max_megapixels,
        _picture_folders(classifier),
    )
    renamed = [f"“{name}” as “{folders[name]}”" for name in used if folders[name] != name]
    notes = [*export.notes, *_notes(tree, renamed, sum(p.is_beside_jpeg for p in pictures))]
    return replace(export, tree=tree, notes=notes)


def _picture_folders(classifier: Classifier) -> list[Path]:
    folders = sa.select(Collection.folder).where(Collection.folder.is_not(None))
    return [Path(unescape(folder)) for folder in classifier.snapshot.db.scalars(folders) if folder]


def _notes(tree: Tree, renamed: list[str], raw_files: int) -> list[str]:
    notes = []
    if converted := sum(tree.converted):
        notes.append(f"Made JPEGs, so that loaders read them: {counted(converted, 'picture')}.")
    if raw_files:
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
