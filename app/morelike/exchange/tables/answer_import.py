"""Brings answers in from a table: our export, another tool's, or one typed in a spreadsheet."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, ClassVar

from pydantic import BaseModel, Field

from morelike.errors import UserError
from morelike.exchange.tables import answer_rows
from morelike.exchange.tables.answer_rows import (
    ANNOTATOR,
    REPEAT,
    REPLACED,
    SECONDS,
    SET_ASIDE,
    STACKED,
    TIME,
    Sheet,
)
from morelike.exchange.tables.layouts import Row, plain
from morelike.names import checked_annotator, counted
from morelike.selection.snapshot import Snapshot
from morelike.teaching import answers as notes
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Shape
from morelike.teaching.settings import Changes
from morelike.teaching.subject import AnySubject

_MOST_NAMED = 20
_ValueOf = Callable[[Row], int | None]


class Unmatched(BaseModel):
    line: int
    path: str
    reason: str


class Replaced(BaseModel):
    paths: list[str] = Field(description="Of its picture, or of its left and its right one")
    annotator: str | None
    was: str | int
    now: str | int

    def __str__(self) -> str:
        whose = f" by {self.annotator}" if self.annotator else ""
        return f"{' and '.join(self.paths)}{whose}: “{self.was}” is now “{self.now}”"


class Imported(BaseModel):
    """Each row counts under one of `imported`, `blank`, `merged` and `unmatched`."""

    imported: int
    blank: int = Field(description="Rows that held no answer")
    merged: int = Field(description="Rows about a question that their judge had answered above")
    unmatched: list[Unmatched] = Field(description="Rows that were left out")
    replaced: list[Replaced] = Field([], description="The standing answers that it changed")
    repeats: int = Field(description="Of the imported: a judge's second answers, which don't count")
    unnamed_votes: int = Field(description="Of the imported: further votes that named no judge")
    judge_column: str | None = Field(description="The column that was read as the judge's name")
    read_as_blank: list[str] = Field(description="Words such as NA that stood for an empty cell")

    @property
    def remarks(self) -> list[str]:
        """What pages and commands say, besides the lists of rows."""
        said = []
        if self.judge_column not in (None, ANNOTATOR):
            said.append(f"The column “{self.judge_column}” was read as the judges’ names.")
        if self.blank:
            said.append(f"{counted(self.blank, 'row')} held no answer.")
        if self.read_as_blank:
            said.append(f"Read as an empty cell: {', '.join(self.read_as_blank)}.")
        if self.merged:
            hint = (
                "" if self.judge_column else " If several people gave them, add a “judge” column."
            )
            said.append(f"{counted(self.merged, 'row')} repeated a question from above.{hint}")
        if self.repeats:
            said.append(
                f"Kept to test the judges’ consistency, and not as votes: "
                f"{counted(self.repeats, 'second answer')}."
            )
        if self.unnamed_votes:
            said.append(
                f"The table names no judges, so {counted(self.unnamed_votes, 'further vote')} on "
                "the same pairs went to “unnamed judge 2” and so on."
            )
        return said


class ImportOptions(BaseModel):
    """What every import takes. Routes, pages and commands make their parameters from its fields."""

    outcome: ClassVar[type[Imported]] = Imported

    skip_unmatched: bool = Field(False, description="Leave out the rows that match no picture")
    encoding: str | None = Field(
        None, description="Of a CSV that is not UTF-8, such as cp1252 or utf-16"
    )

    def into(self, subject: Any, content: bytes, name: str) -> Imported:
        """All or nothing, as one step that can be undone. A table may hold several shapes."""
        sheet = answer_rows.read(subject, content, name, self.encoding)
        taken = take(subject, sheet, self.skip_unmatched)
        answers = editing.checked_answers(subject, taken.answers)
        with editing.writable(subject) as current:
            replaced = store(current, answers)
        return Imported(**taken.counts, replaced=replaced)

    def new_subject(
        self, snapshot: Snapshot, collection_id: int, changes: Changes, content: bytes, name: str
    ) -> tuple[AnySubject, Imported]:
        """With the table's names and answers, or not at all. Open it afresh.

        `changes` are its other settings. Without a name among them, it takes the file's.
        """
        raise UserError("A table alone makes only a classifier or a tagger. Make this one first.")


@dataclass
class Taken:
    """The answers in a table's rows."""

    sheet: Sheet
    answers: list[Answer] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)  # That of each answer.
    unmatched: list[Unmatched] = field(default_factory=list)
    merged: int = 0
    unnamed_votes: int = 0
    _places: dict[object, int] = field(default_factory=dict)
    _votes: Counter[object] = field(default_factory=Counter)

    @property
    def counts(self) -> dict[str, Any]:
        return {
            "imported": len(self.answers),
            "repeats": sum(answer.is_repeat for answer in self.answers),
            "read_as_blank": sorted(self.sheet.read_as_blank),
            **{name: getattr(self.sheet, name) for name in ("blank", "judge_column")},
            **{name: getattr(self, name) for name in ("merged", "unmatched", "unnamed_votes")},
        }

    def add(self, answer: Answer, row: Row) -> None:
        """Published comparisons often have a pair many times, and each row is a trial."""
        self._votes[key := (answer.key, answer.is_repeat)] += 1
        if answer.is_pair and (number := self._votes[key]) > 1:
            if answer.annotator is not None:
                answer = replace(answer, is_repeat=True)
            elif self.sheet.judge_column is None:
                answer = replace(answer, annotator=f"unnamed judge {number}")
                self.unnamed_votes += 1
        place = self._places.setdefault((answer.key, answer.is_repeat), len(self.answers))
        if place == len(self.answers):
            self.answers.append(answer)
            self.rows.append(row)
        elif answer.is_repeat or self.answers[place].vote == answer.vote:
            self.merged += 1
        else:
            raise UserError(
                f"Lines {self.rows[place].line} and {row.line} of {self.sheet.name} answer one "
                "question differently. Remove one, or name who gave each in a “judge” column."
            )


def take(
    subject: AnySubject, sheet: Sheet, skip_unmatched: bool, value_of: _ValueOf | None = None
) -> Taken:
    """A kind that reads the cells its own way, with `value_of`, checks the answers itself."""
    taken, stand_ins = Taken(sheet), subject.history.stand_ins
    for row in sheet.rows:
        matches = [sheet.found[path] for path in row.pictures]
        if sheet.says(row, REPLACED):
            matches = ["it was about a picture that has been replaced"]
        if len(ids := [each for each in matches if isinstance(each, int)]) < len(row.pictures):
            path, reason = next(
                (p, m) for p, m in zip(row.pictures, matches, strict=False) if isinstance(m, str)
            )
            taken.unmatched.append(Unmatched(line=row.line, path=path, reason=reason))
            continue
        flags = {heading: sheet.says(row, heading) for heading in (SET_ASIDE, REPEAT, STACKED)}
        try:
            answer = _answer(row, ids, (value_of or _value)(row), flags)
            if value_of is None:
                subject.admits(answer)  # Now, so that a refusal can name the line.
        except UserError as error:
            what = (
                f"the {row.layout.answer} {row.said[:100]!r}" if row.layout.has_sides else "a fault"
            )
            raise UserError(f"Line {row.line} of {sheet.name} has {what}. {error}") from None
        taken.add(answer.with_stand_ins(stand_ins), row)
    if taken.unmatched and not skip_unmatched:
        raise _refusal(taken.unmatched, sheet.name)
    return taken


def store(
    subject: AnySubject, answers: Sequence[Answer], changes: dict[str, Any] | None = None
) -> list[Replaced]:
    """It needs a write transaction. Gives the standing answers that now say something else."""
    earlier = {answer.key: answer for answer in subject.answers}
    changed, stored = editing.store_import(subject, changes or {}, answers)
    pairs = [
        (old, new)
        for new in stored
        if not new.is_repeat and not new.withdrawn
        if (old := earlier.get(new.key)) and old.vote != new.vote
        if not _only_adds(changed.shapes[0], old, new)
    ]
    ids = sorted({id for old, _ in pairs for id in old.question})
    paths = {image.id: image.path for image in subject.images(ids)}
    written = {shape.is_pair: shape.written for shape in changed.shapes}
    return [
        Replaced(
            paths=[paths[id] for id in dict.fromkeys((old.left_id, old.right_id))],
            annotator=old.annotator,
            was=written[old.is_pair](old.value),
            now=written[old.is_pair](
                new.value if new.left_id == old.left_id else new.value and -new.value
            ),
        )
        for old, new in pairs
    ]


def _only_adds(shape: Shape, old: Answer, new: Answer) -> bool:
    return shape.takes_several and bool(old.vote and new.vote and shape.agree(old.vote, new.vote))


def _answer(row: Row, ids: list[int], value: int | None, flags: dict[str, bool]) -> Answer:
    if row.layout.shape.is_pair and ids[0] == ids[1]:
        raise UserError("Its right picture is the left picture too. Give two.")
    # pandas writes the number 7 as 7.0 in a column that has an empty cell.
    annotator = checked_annotator(
        re.sub(r"^(\d+)\.0$", r"\1", row.about.get(ANNOTATOR, "")) or None
    )
    answer = Answer(ids[0], ids[-1], value, annotator, is_repeat=flags[REPEAT])
    if not row.layout.has_sides:  # The winner must not always stand on the left in our exports.
        answer = Answer(*answer.question, answer.vote, annotator, is_repeat=answer.is_repeat)
        answer = answer.noting(notes.NO_SIDES, True)
    # Other tools use these two headings for other things, which are no fault.
    with suppress(KeyError, ValueError):
        answer.seconds = float(row.about[SECONDS])
    with suppress(KeyError, ValueError, OverflowError):
        if (time := datetime.fromisoformat(row.about[TIME])).tzinfo and time.year > 1970:
            answer.created_at = min(time.astimezone(UTC).replace(tzinfo=None), answer.created_at)
    if flags[STACKED]:
        answer = answer.as_seen(answer.seconds, stacked=True)
    if flags[SET_ASIDE] and annotator is None:
        raise UserError(f"Only a named judge's vote can be set aside. Write no under {SET_ASIDE}.")
    return answer.noting(notes.SET_ASIDE, True) if flags[SET_ASIDE] else answer


def _value(row: Row) -> int | None:
    shape: Shape = row.layout.shape
    # In a level, three zeros after the point could be thousands.
    word = plain(row.said if shape.highest_level else re.sub(r"(?<=\d)[.,]0+$", "", row.said))
    for words in (shape.choices, shape.synonyms):
        if word in words:
            return words[word]
    if not shape.highest_level:
        or_a_name = ", or the name of one of the two pictures" if shape.is_pair else ""
        raise UserError(f"Write one of: {', '.join(shape.choices)}{or_a_name}.")
    if not re.fullmatch("[0-9]{1,9}", word) or not 1 <= int(word) <= shape.highest_level:
        raise UserError("Write a whole number from 1 up, or skip.")
    return int(word)


def _refusal(unmatched: list[Unmatched], name: str) -> UserError:
    named = unmatched[:_MOST_NAMED]
    listing = "; ".join(f"line {each.line}, {each.path[:200]!r} ({each.reason})" for each in named)
    if more := len(unmatched) - len(named):
        listing += f"; and {more:,} more"
    return UserError(
        f"Nothing was imported, for some rows of {name} match no picture: {listing}. "
        "Mend them, or choose to skip unmatched rows."
    )
