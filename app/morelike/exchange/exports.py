"""What can be exported: an album, one of a subject's lists, or its answers."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from morelike.errors import Conflict, UserError, check_choice
from morelike.exchange.class_folders import Tree
from morelike.kinds.classifiers.schemas import NONE_OF_THESE
from morelike.library import browsing, images, lookup
from morelike.library.filters import Filters
from morelike.library.tables import Album, Collection, Image
from morelike.names import checked_name, printable_name, unescape
from morelike.selection import odd_ones
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import Transaction, in_parts, in_utc
from morelike.teaching.listing import listed
from morelike.teaching.subject import AnySubject

# The headings of columns that a table of answers has only if some line needs a yes in them.
SET_ASIDE, REPLACED = "set_aside", "replaced"


class Marks(NamedTuple):
    """What an export for a photo editor gives each picture."""

    keywords: Sequence[str] = ()
    rating: int | None = None


@dataclass(frozen=True)
class Wishes:
    reverse: bool = False
    first: int | None = None  # Counted after `reverse`. Files that share a tile count as one.
    marks: Marks = field(default_factory=Marks)
    # Excel garbles the accents of a CSV that has no byte-order mark, which scripts do not expect.
    for_excel: bool = False

    def part_of(
        self, columns: Mapping[str, Sequence[Any]], tiles: Sequence[int]
    ) -> dict[str, Sequence[Any]]:
        places = browsing.first_tiles(tiles, self.first, reverse=self.reverse)
        return {heading: [cells[at] for at in places] for heading, cells in columns.items()}


@dataclass(frozen=True)
class Export:
    """A table, ready for any format. It needs no database any more."""

    title: str  # Of the subject or the album.
    scope: str
    collection: Collection
    settings: dict[str, Any]
    columns: Mapping[str, Sequence[Any]]  # By heading.
    wishes: Wishes
    media_types: Sequence[str | None] = ()  # Of the files, if it lists files.
    tree: Tree | None = None  # Where the files go, if not in their own subfolders.
    notes: Sequence[str] = ()  # Sentences that follow its count.

    @property
    def name(self) -> str:
        return f"{self.title} {self.scope}"

    @property
    def lists_files(self) -> bool:
        """Whether it has the column "path", in which no path comes twice."""
        return self.scope != "answers"

    @property
    def total(self) -> int:
        return len(next(iter(self.columns.values())))

    def lines(self) -> Iterator[Sequence[Any]]:
        return zip(*self.columns.values(), strict=True)

    def only(self, places: Sequence[int]) -> "Export":
        columns = {name: [cells[at] for at in places] for name, cells in self.columns.items()}
        return replace(self, columns=columns, media_types=[self.media_types[at] for at in places])

    def paths(self) -> Sequence[str]:
        if not self.lists_files:
            raise UserError("Answers are a table. Export them as csv or json.")
        return self.columns["path"]

    def shared_marks(self) -> Marks:
        """With no keyword, rating or classes, the title is the keyword."""
        marks = self.wishes.marks
        if marks.keywords or marks.rating is not None or "class" in self.columns:
            return marks
        return Marks([printable_name(self.title.replace("“", "").replace("”", ""))])

    def marks_of_each(self) -> list[Marks]:
        """A picture's class is a keyword too, unless it is "none of these"."""
        keywords, rating = shared = self.shared_marks()
        classes = self.columns.get("class", [None] * self.total)
        named = set(classes) - {None, NONE_OF_THESE.name}
        own = {name: Marks([checked_keyword(name), *keywords], rating) for name in named}
        return [own.get(name, shared) for name in classes]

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


def checked_keyword(keyword: str) -> str:
    if "\ufffe" in keyword or "\uffff" in keyword:
        raise UserError("A keyword holds U+FFFE or U+FFFF, which XMP cannot. Type it without.")
    return checked_name(keyword, "keyword")


def checked_scope(subject: AnySubject, scope: str | None) -> str:
    scope = check_choice("scope", scope or subject.scopes[0], scopes_of(type(subject)))
    if scope != "answers" and subject.fit.whole is None:
        raise lookup.nothing_to_search(subject.collection)
    return scope


def of_subject(subject: AnySubject, scope: str | None, wishes: Wishes) -> Export:
    """A kind with options or columns of its own builds on this, as training_sets.py does."""
    if (scope := checked_scope(subject, scope)) == "answers":
        columns = wishes.part_of(_answers(subject), range(len(subject.answers)))
    else:
        results = listed(*subject.list_of(scope))
        more = subject.result_columns(results.ids)
        columns = wishes.part_of(
            {"id": results.ids, "score": results.scores, **more}, results.tiles
        )
    return of_columns(subject, scope, columns, wishes)


def of_columns(
    subject: AnySubject, scope: str, columns: Mapping[str, Sequence[Any]], wishes: Wishes
) -> Export:
    """If it lists files, their paths take the place of the column "id"."""
    settings = subject.describe().model_dump(mode="json")
    export = Export(subject.title, scope, subject.collection, settings, columns, wishes)
    return _with_files(export, subject.snapshot.db) if export.lists_files else export


def of_album(
    snapshot: Snapshot,
    album: Album,
    wishes: Wishes,
    filters: Filters | None = None,
    sort: odd_ones.Sort = "added",
) -> Export:
    """What its page shows with these filters, in this order."""
    db, collection = snapshot.db, snapshot.collection(album.collection_id)
    within = (filters or Filters()).model_copy(update={"album_id": album.id})
    ids = odd_ones.ordered_ids(snapshot.library, db, collection.id, within, sort)
    whole: dict[str, Sequence[int]] = {"id": ids, "rank": range(1, len(ids) + 1)}
    columns = wishes.part_of(whole, browsing.tiles_of(db, collection.id, ids))
    settings = {"id": album.id, "collection_id": collection.id, "name": album.name}
    return _with_files(Export(album.name, "album", collection, settings, columns, wishes), db)


def _with_files(export: Export, db: Transaction) -> Export:
    """The files' paths take the place of the column "id"."""
    files, others = [], dict(export.columns)
    for part in in_parts(others.pop("id")):
        query = sa.select(Image.id, Image.path, Image.media_type).where(Image.id.in_(part))
        found = {file.id: file for file in db.execute(query)}
        files += [found[id] for id in part]
    columns = {"path": [file.path for file in files], **others}
    return replace(export, columns=columns, media_types=[file.media_type for file in files])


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
