"""What can be exported: an album, one of a subject's lists, or its answers."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from morelike.errors import Conflict, UserError, check_choice
from morelike.exchange.export.class_folders import Tree
from morelike.exchange.tables.answer_rows import REPLACED, SET_ASIDE
from morelike.library import images
from morelike.library.picture_files import is_readable
from morelike.library.tables import Album, Collection, Image
from morelike.media.xmp import Flag
from morelike.names import checked_name, counted, pictures_in_files, printable_name
from morelike.selection.pictures import Pictures
from morelike.selection.resolving import resolve
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection, Source
from morelike.storage.database import LARGEST_ID, in_utc
from morelike.teaching.subject import AnySubject, Narrowing

ANSWERS = "answers"  # The scope that every kind has besides its lists.
WITH_MARKS = ("xmp", "xmp-copies")  # The formats that take keywords and a rating.
FIRST = "Only this many, counted after reversing. Files that share a tile count as one"

_MOST_KEYWORDS = 100


class Marks(NamedTuple):
    """What an export for a photo editor gives each picture."""

    keywords: Sequence[str] = ()
    rating: int | None = None
    flag: Flag | None = None
    not_keywords: Sequence[str] = ()  # The user has said that these do not apply.


class ListOptions(Narrowing):
    """What every export takes. Routes and commands make their parameters from these fields."""

    format: str = "csv"
    reverse: bool = Field(False, description="The last of the list first")
    first: int | None = Field(None, ge=1, le=LARGEST_ID, description=FIRST)
    keyword: list[str] = Field([], description="For XMP. Repeatable. By default, the list's name")
    rating: int | None = Field(None, ge=0, le=5, description="For XMP: 0 to 5 stars")

    @model_validator(mode="after")
    def _has_usable_marks(self) -> Self:
        keywords = self.keyword = [checked_keyword(keyword) for keyword in self.keyword]
        if (keywords or self.rating is not None) and self.format not in WITH_MARKS:
            raise UserError(f"Keywords and ratings need the format {' or '.join(WITH_MARKS)}.")
        if len(keywords) > _MOST_KEYWORDS:
            raise UserError(f"An export takes up to {_MOST_KEYWORDS} keywords. Give fewer.")
        return self

    def marks(self) -> Marks:
        return Marks(self.keyword, self.rating)

    def of_album(
        self, snapshot: Snapshot, album: Album, shown: Selection, *, is_final: bool
    ) -> "Export":
        """`shown` is the album with the filters and the sorting of its page."""
        settings = {"id": album.id, "collection_id": album.collection_id, "name": album.name}
        collection, pictures = snapshot.collection(album.collection_id), self._cut(snapshot, shown)
        export = Export(album.name, "album", collection, settings, {"rank": pictures.ranks})
        return _with_files(
            replace(export, marks=self.marks()), snapshot, pictures, is_final=is_final
        )

    def _cut(self, snapshot: Snapshot, selection: Selection) -> Pictures:
        return resolve(
            snapshot, selection.model_copy(update=self.model_dump(include={"reverse", "first"}))
        )


class ExportOptions(ListOptions):
    """Those of a subject. A kind with more extends this and its own `Narrowing`."""

    scope: str | None = Field(
        None, description="Which list. By default, the one that its page shows"
    )

    def of_subject(self, subject: AnySubject, *, is_final: bool) -> "Export":
        """One that is not final is only counted, so it must leave nothing behind."""
        scope = check_choice("scope", self.scope or subject.usual_scope, scopes_of(type(subject)))
        settings = subject.describe().model_dump(mode="json")
        export = Export(subject.title, scope, subject.collection, settings, {}, self.marks())
        if scope == ANSWERS:
            if own := self.model_dump(
                exclude=set(ExportOptions.model_fields), exclude_defaults=True, by_alias=True
            ):
                raise UserError(
                    f"The answers are a table of every vote, which takes no {' or '.join(own)}. "
                    "Leave that out, or choose another scope."
                )
            step = -1 if self.reverse else 1
            columns = {name: c[::step][: self.first] for name, c in _answers(subject).items()}
            return replace(export, columns=columns)
        options = self.model_dump(include=set(subject.narrowing.model_fields), by_alias=True)
        source = Source(kind=subject.kind, id=subject.id, scope=scope, options=options)
        selection = Selection(collection_id=subject.collection_id, source=source)
        pictures = self._cut(subject.snapshot, selection)
        export = replace(export, columns=subject.result_columns(pictures))
        export = _with_files(export, subject.snapshot, pictures, is_final=is_final)
        return self.finished(export, subject, pictures, is_final=is_final)

    def finished(
        self, export: "Export", subject: Any, pictures: Pictures, *, is_final: bool
    ) -> "Export":
        """The export of a list, with whatever the kind's own options add."""
        return export


@dataclass(frozen=True)
class Export:
    """A table, ready for any format. If it is final, it needs no database any more."""

    title: str  # Of the subject or the album.
    scope: str
    collection: Collection
    settings: dict[str, Any]
    columns: Mapping[str, Sequence[Any]]  # By heading.
    marks: Marks = field(default_factory=Marks)
    # Excel garbles the accents of a CSV that has no byte-order mark, which scripts do not expect.
    for_excel: bool = False
    notes: Sequence[str] = ()  # Sentences that follow its count.
    # The rest is for a list of files. Each sequence has a value for every one.
    media_types: Sequence[str | None] = ()
    is_shown: Sequence[bool] = ()  # True for one file of each picture.
    own_marks: Sequence[Marks] = ()  # Empty unless each picture has its own.
    own_marks_are: str = ""  # Such as "their class as a keyword".
    tree: Tree | None = None  # Where the files go, if not in their own subfolders.
    has_metadata: bool = False  # Whether a metadata.jsonl goes with the tree.
    # For val and test, the ids of the pictures whose class is only a guess.
    guesses: Mapping[str, Sequence[int]] = field(default_factory=dict)
    is_readable: Callable[[str], bool] = lambda _: False  # Of a path.

    @property
    def name(self) -> str:
        return f"{self.title} {self.scope}"

    @property
    def lists_files(self) -> bool:
        """Whether it has the column "path", in which no path comes twice."""
        return self.scope != ANSWERS

    @property
    def total(self) -> int:
        return len(next(iter(self.columns.values())))

    @property
    def pictures(self) -> int:
        return sum(self.is_shown)

    @property
    def in_words(self) -> str:
        if self.lists_files:
            return pictures_in_files(self.pictures, self.total)
        return counted(self.total, "answer")

    def lines(self) -> Iterator[Sequence[Any]]:
        return zip(*self.columns.values(), strict=True)

    def only(self, places: Sequence[int]) -> "Export":
        def part(cells: Sequence[Any]) -> list[Any]:
            return [cells[at] for at in places] if cells else []

        return replace(
            self,
            columns={name: part(cells) for name, cells in self.columns.items()},
            media_types=part(self.media_types),
            is_shown=part(self.is_shown),
            own_marks=part(self.own_marks),
        )

    def paths(self) -> Sequence[str]:
        if not self.lists_files:
            raise UserError("Answers are a table. Export them as csv or json.")
        return self.columns["path"]

    def shared_marks(self) -> Marks:
        """With no keyword or rating at all, the title is the keyword."""
        if self.marks.keywords or self.marks.rating is not None or self.own_marks_are:
            return self.marks
        return Marks([_as_keyword(self.title.replace("“", "").replace("”", ""))])

    def marks_of_each(self) -> list[Marks]:
        shared = self.shared_marks()
        return [
            Marks(
                [*map(_as_keyword, own.keywords), *shared.keywords],
                shared.rating if own.rating is None else own.rating,
                own.flag,
                [*map(_as_keyword, own.not_keywords)],
            )
            for own in self.own_marks or [Marks()] * self.total
        ]

    def files(self) -> list[tuple[str, Path]]:
        """Each path with its file."""
        paths = self.paths()
        if self.collection.folder is None:
            raise Conflict(
                f"“{self.collection.name}” holds vectors with no pictures. Export csv or json."
            )
        return [(path, self.collection.file(path)) for path in paths]

    def originals(self) -> list[tuple[str, Path]]:
        """The files. It refuses if any is gone, so that no export is short."""
        found = self.files()
        gone = [path for path, _ in found if not self.is_readable(path)]
        if gone:
            way_out = "export csv or paths" if self.collection.imported else "scan the folder again"
            if (folder := self.collection.folder_of(gone[0])).problem:
                way_out = f"export only what lies outside {folder.place}, which is away"
            raise Conflict(
                f"{len(gone):,} of the files, such as {gone[0]}, are gone or cannot be read. Bring "
                f"them back, or {way_out}."
            )
        return found


def scopes_of(kind: type[AnySubject]) -> tuple[str, ...]:
    return (*kind.scopes, ANSWERS)


def checked_keyword(keyword: str) -> str:
    if "\ufffe" in keyword or "\uffff" in keyword:
        raise UserError("A keyword holds U+FFFE or U+FFFF, which XMP cannot. Type it without.")
    return checked_name(keyword, "keyword")


def _as_keyword(name: str) -> str:
    """darktable would split it at a comma, and editors take "|" for a level of a hierarchy."""
    return printable_name(re.sub(r"\s*[,|]\s*", " ", name))


@dataclass(frozen=True)
class _Unread(Sequence[Any]):
    """A column that is read when a cell is needed. That is most of the work, and few counts do."""

    size: int
    read: Callable[[], Sequence[Sequence[Any]]]
    which: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        return self.read()[self.which][index]


def _with_files(
    export: Export, snapshot: Snapshot, pictures: Pictures, *, is_final: bool
) -> Export:
    """Their paths become the first column. A final export reads now, to outlive the snapshot."""

    wanted = (snapshot.db, pictures.ids, Image.path, Image.media_type)
    read = cache(partial(images.fields_of, *wanted))
    paths, media_types = (
        read() if is_final else (_Unread(len(pictures.ids), read, n) for n in (0, 1))
    )
    return replace(
        export,
        columns={"path": paths, **export.columns},
        media_types=media_types,
        is_shown=pictures.is_shown,
        is_readable=partial(is_readable, snapshot.library.settings, export.collection),
    )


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
