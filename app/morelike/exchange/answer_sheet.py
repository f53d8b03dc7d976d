"""A table of answers, ours or one typed in a spreadsheet, matched to a collection's images."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

import sqlalchemy as sa
from pydantic import BaseModel, Field

from morelike.collections.tables import Collection, Image
from morelike.errors import UserError
from morelike.exchange.spreadsheet import Record, parse_table
from morelike.index.library import Library
from morelike.storage.database import fetch

PATH = ("path", "file", "filename", "file name", "image", "picture")
_UNMATCHED_NAMED = 20
_Value = TypeVar("_Value")


class Unmatched(BaseModel):
    line: int
    path: str
    reason: str


class Imported(BaseModel):
    imported: int
    blank: int = Field(description="Rows that held no answer")
    unmatched: list[Unmatched] = Field(description="Rows that were left out")


class Sheet:
    def __init__(self, content: bytes, name: str, keys: Sequence[str]) -> None:
        self.name, self.records = name, parse_table(content, name, keys)
        if not self.records:
            raise UserError(f"{name} has no rows below its header. Add the answers.")
        self._unmatched: list[Unmatched] = []
        self._found: dict[str, int | str] = {}  # An image's id, or why there is none.
        self._seen: dict[Hashable, tuple[int, object]] = {}

    def heading(self, *names: str) -> str | None:
        """The one of these that the table has."""
        found = [name for name in names if name in self.records[0].cells]
        if len(found) > 1 and found[0] != names[0]:
            raise UserError(
                f"{self.name} has both “{found[0]}” and “{found[1]}”. Name the right one "
                f"“{names[0]}”."
            )
        return next(iter(found), None)

    def choice(self, record: Record, heading: str, words: Mapping[str, _Value]) -> _Value:
        cell = record.cells[heading]
        word = re.sub(r"(?<=\d)[.,]0+$", "", re.sub(r"[\s_]+", " ", cell.lower()))
        if word not in words:
            raise self.fault(record, heading, f"Write one of: {', '.join(list(words)[:4])}.")
        return words[word]

    def fault(self, record: Record, heading: str, way_out: str) -> UserError:
        cell = record.cells[heading][:100]
        return UserError(f"Line {record.line} of {self.name} has the {heading} {cell!r}. {way_out}")

    def look_up(self, library: Library, collection_id: int, paths: Iterable[str]) -> None:
        with library.database.read() as db:
            folder = fetch(db, Collection, collection_id).folder
            query = sa.select(Image.path, Image.id).where(Image.collection_id == collection_id)
            # A present image comes last, and so wins over a missing one with its path.
            query = query.order_by(Image.missing.desc(), Image.id)
            known = dict(db.execute(query.where(~Image.guest)).all())
            guests = dict(db.execute(query.where(Image.guest)).all())
        self._found = {path: known.get(path, "") for path in paths}
        if loose := [path for path, id in self._found.items() if not id]:
            for path, found in _match_loosely(loose, known, folder).items():
                self._found[path] = found if isinstance(found, int) else guests.get(path, found)
        for path in known:  # Cells are read without the spaces round them.
            if path != (bare := path.strip()) and bare in known:
                self._found[bare] = "it fits two names that differ only by a space"

    def image_id(self, record: Record, heading: str) -> int | None:
        found = self._found[path := record.cells[heading]]
        if isinstance(found, int):
            return found
        self._unmatched.append(Unmatched(line=record.line, path=path, reason=found))
        return None

    def claim(self, record: Record, question: Hashable, answer: object) -> None:
        line, earlier = self._seen.setdefault(question, (record.line, answer))
        if earlier != answer:
            raise UserError(
                f"Lines {line} and {record.line} of {self.name} answer one question differently. "
                "Remove one, or name who gave each in an “annotator” column."
            )

    def outcome(self, answered_rows: int, skip_unmatched: bool) -> Imported:
        """Call it before storing anything."""
        if not answered_rows:
            raise UserError(f"No row of {self.name} holds an answer. Fill some in.")
        if self._unmatched and not skip_unmatched:
            named = self._unmatched[:_UNMATCHED_NAMED]
            listing = "; ".join(f"line {r.line}, {r.path[:200]!r} ({r.reason})" for r in named)
            if more := len(self._unmatched) - len(named):
                listing += f"; and {more:,} more"
            raise UserError(
                f"Nothing was imported, for some rows of {self.name} match no picture: {listing}. "
                "Mend them, or choose to skip unmatched rows."
            )
        blank = len(self.records) - answered_rows
        return Imported(imported=len(self._seen), blank=blank, unmatched=self._unmatched)


def _match_loosely(
    typed: list[str], known: Mapping[str, int], folder: str | None
) -> dict[str, int | str]:
    """In any letter case, with backslashes, as a full path, or by the file's name alone."""

    def tidy(path: str) -> str:
        return unicodedata.normalize("NFC", path).replace("\\", "/").strip().removeprefix("./")

    by_path, by_name = defaultdict(list), defaultdict(list)
    for path in known:
        by_path[key := tidy(path).casefold()].append(path)
        by_name[key.rpartition("/")[2]].append(path)
    root = f"{tidy(folder or '').casefold()}/"
    found: dict[str, int | str] = {}
    for path in typed:
        key = tidy(path).casefold().removeprefix(root)
        fitting = by_path.get(key) or by_name.get(key, [])
        fitting = [each for each in fitting if tidy(each) == tidy(path)] or fitting
        if len(fitting) == 1:
            found[path] = known[fitting[0]]
        else:
            found[path] = f"it fits {' and '.join(fitting[:2])}" if fitting else "no such picture"
    return found
