"""What can be exported of a subject: one of its lists, or its answers."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from morelike.collections import images, lookup
from morelike.collections.tables import Collection
from morelike.errors import Conflict, UserError, check_choice
from morelike.names import unescape
from morelike.storage.database import in_utc
from morelike.teaching.listing import listed
from morelike.teaching.subject import AnySubject

# The headings of columns that a table of answers has only if some line needs a yes in them.
SET_ASIDE, REPLACED = "set_aside", "replaced"


@dataclass(frozen=True)
class Export:
    """A table, ready for any format. It needs no database any more."""

    name: str
    collection: Collection
    settings: dict[str, Any]
    columns: Mapping[str, Sequence[Any]]  # By heading.
    lists_files: bool  # It has the column "path", in which no path comes twice.
    # Excel garbles the accents of a CSV that has no byte-order mark, which scripts do not expect.
    for_excel: bool = False

    @property
    def total(self) -> int:
        return len(next(iter(self.columns.values())))

    def lines(self) -> Iterator[Sequence[Any]]:
        return zip(*self.columns.values(), strict=True)

    def paths(self) -> Sequence[str]:
        if not self.lists_files:
            raise UserError("Answers are a table. Export them as csv or json.")
        return self.columns["path"]

    def originals(self) -> list[tuple[str, Path]]:
        """Each path with its file. It refuses if any is gone, so that no export is short."""
        paths = self.paths()
        if self.collection.folder is None:
            raise Conflict(
                f"“{self.collection.name}” holds vectors with no pictures. Export csv or json."
            )
        found = [(path, self.collection.root / unescape(path)) for path in paths]
        gone = [path for path, file in found if not (file.is_file() and os.access(file, os.R_OK))]
        if gone:
            way_out = "export csv or paths" if self.collection.imported else "scan the folder again"
            raise Conflict(
                f"{len(gone):,} of the files, such as {gone[0]}, are gone or cannot be read. Bring "
                f"them back, or {way_out}."
            )
        return found


def scopes_of(kind: type[AnySubject]) -> tuple[str, ...]:
    return (*kind.scopes, "answers")


def export(
    subject: AnySubject, scope: str | None, *, reverse: bool = False, for_excel: bool = False
) -> Export:
    scope = check_choice("scope", scope or subject.scopes[0], scopes_of(type(subject)))
    columns = _answers(subject) if scope == "answers" else _results(subject, scope)
    if reverse:
        columns = {heading: cells[::-1] for heading, cells in columns.items()}
    name, settings = f"{subject.title} {scope}", subject.describe().model_dump(mode="json")
    return Export(name, subject.collection, settings, columns, scope != "answers", for_excel)


def _results(subject: AnySubject, scope: str) -> dict[str, Sequence[Any]]:
    if subject.fit.whole is None:
        raise lookup.nothing_to_search(subject.collection)
    results = listed(*subject.list_of(scope))
    paths = images.paths_of(subject.snapshot.db, results.ids)
    return {"path": paths, "score": results.scores, **subject.result_columns(results.ids)}


def _answers(subject: AnySubject) -> dict[str, Sequence[Any]]:
    """Each shape has its own columns, which are empty in the lines of other shapes."""
    answers, db = subject.answers, subject.snapshot.db
    found = subject.images([id for answer in answers for id in (answer.left_id, answer.right_id)])
    pairs = list(zip(found[::2], found[1::2], strict=True))
    columns: dict[str, Sequence[Any]] = {}
    for shape in subject.shapes:
        lines = [
            [*(image.path for image in pair[: 1 + shape.is_pair]), shape.written(answer.value)]
            if answer.is_pair == shape.is_pair
            else [None] * len(shape.headings)
            for answer, pair in zip(answers, pairs, strict=True)
        ]
        for at, (heading, *_) in enumerate(shape.headings):
            columns[heading] = [line[at] for line in lines]
    columns["annotator"] = [answer.annotator for answer in answers]
    columns["time"] = [in_utc(answer.created_at) for answer in answers]
    gone = [image for image in found if image.missing and not image.guest]
    taken = images.paths_in_use(db, subject.collection.id, [image.path for image in gone])
    replaced = {image.id for image in gone if image.path in taken}
    for heading, flags in (
        (SET_ASIDE, [answer.is_set_aside for answer in answers]),
        (REPLACED, [not replaced.isdisjoint(answer.question) for answer in answers]),
    ):
        if any(flags):
            columns[heading] = ["yes" if flag else "no" for flag in flags]
    return columns
