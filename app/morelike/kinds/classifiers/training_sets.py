"""The export of a classifier: which pictures, their classes, their split and their folders."""

import itertools
from collections import Counter
from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from morelike.errors import UserError
from morelike.exchange.export import splits, trees
from morelike.exchange.export.contents import Export, ExportOptions, Marks
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import NONE_OF_THESE, ByClass
from morelike.names import counted
from morelike.selection.pictures import Pictures
from morelike.storage.database import LARGEST_ID

_WITHOUT_A_TABLE = ("paths", "paths0", "xmp")


class TrainingSet(ExportOptions, ByClass):
    split: str | None = Field(None, description="80,20 is train and test. 80,10,10 has val too")
    seed: int | None = Field(
        None, ge=0, le=LARGEST_ID, description="Of the split. By default, the classifier's"
    )
    with_none: bool = Field(False, description="Give “none of these” a class folder too")

    @model_validator(mode="after")
    def _has_a_usable_split(self) -> Self:
        if self.split and splits.read_shares(self.split) and self.format in _WITHOUT_A_TABLE:
            raise UserError(
                f"The format {self.format} has no place for a split. Export csv, json or zip."
            )
        return self

    def finished(
        self, export: Export, subject: Classifier, pictures: Pictures, *, is_final: bool
    ) -> Export:
        names = export.columns["class"]
        paths, marks = export.paths(), {n: Marks([n] * (n != NONE_OF_THESE.name)) for n in {*names}}
        export = replace(
            export,
            columns={**export.columns, "split": [None] * export.total},
            own_marks=[marks[name] for name in names],
            own_marks_are="their class as a keyword",
        )
        # The split comes first, so that it is the same in every format.
        shares = splits.read_shares(self.split) if self.split else splits.given_shares(subject)
        if shares and self.format not in _WITHOUT_A_TABLE:
            export = self._with_split(export, subject, pictures, shares, is_final=is_final)
        if self.format in trees.FORMATS:
            if not self.with_none and not self.classes:  # A named class was asked for.
                export = _without_none(export)
            export = _in_folders(export, subject, list(shares))
        if not any(export.columns["split"]):
            return export
        id_of = dict(zip(paths, pictures.ids, strict=True))
        return _with_counts(export, [id_of[path] for path in export.paths()], list(shares))

    def _with_split(
        self,
        export: Export,
        classifier: Classifier,
        pictures: Pictures,
        shares: splits.Shares,
        *,
        is_final: bool,
    ) -> Export:
        seed = classifier.settings.seed if self.seed is None else self.seed
        index_of = {each.name: index for index, each in enumerate(classifier.classes)}
        classes = [index_of[name] for name in export.columns["class"]]
        split = splits.of_subject(
            classifier, pictures, export.paths(), classes, shares, seed, is_final=is_final
        )
        given = (
            f"{counted(split.given, 'picture')} came with a split, and keep their sides. "
            "Another seed starts afresh."
        )
        parted = (
            f"An earlier split parted {counted(split.parted, 'picture')} from others that have "
            "since proved to be alike. They keep their sides. Another seed gives a clean split."
        )
        return replace(
            export,
            columns={**export.columns, "split": split.parts},
            settings=export.settings | {"split": {"shares": shares, "seed": seed}},
            notes=[given] * bool(split.given) + [parted] * bool(split.parted),
        )


def _with_counts(export: Export, ids: list[int], parts: list[str]) -> Export:
    """How many pictures each part has, and which of those that measure a model are guesses."""
    sizes = Counter(itertools.compress(export.columns["split"], export.is_shown))
    notes = [f"The split has {', '.join(f'{sizes[part]:,} in {part}' for part in parts)}."]
    guesses: dict[str, list[int]] = {part: [] for part in parts[1:]}
    lines = zip(ids, export.columns["split"], export.columns["answered"], strict=True)
    for id, part, is_answered in itertools.compress(lines, export.is_shown):
        if part in guesses and not is_answered:
            guesses[part].append(id)
    if any(guesses.values()):
        each = (f"{len(own):,} of {sizes[part]:,} in {part}" for part, own in guesses.items())
        notes.append(f"Only guessed: {' and '.join(each)}. A test on guesses measures nothing.")
    return replace(export, guesses=guesses, notes=[*notes, *export.notes])


def _without_none(export: Export) -> Export:
    kept = [at for at, name in enumerate(export.columns["class"]) if name != NONE_OF_THESE.name]
    if len(kept) == export.total:
        return export
    rest = export.only(kept)
    left_out = counted(export.pictures - rest.pictures, "picture")
    return replace(rest, notes=[*rest.notes, f"Left out: {left_out} in “{NONE_OF_THESE.name}”."])


def _in_folders(export: Export, classifier: Classifier, parts: list[str]) -> Export:
    names, columns = [each.name for each in classifier.classes], export.columns
    return trees.laid_out(
        export, classifier.snapshot, names, columns["class"], columns["split"], parts
    )
