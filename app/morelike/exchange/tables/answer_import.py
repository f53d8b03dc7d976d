"""Brings answers in from a table: our export, another tool's, or one typed in a spreadsheet."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel, Field

from morelike.errors import TooLarge, UserError
from morelike.exchange.tables import path_matching
from morelike.exchange.tables.spreadsheet import PATH_HEADINGS, Record, headed, open_table
from morelike.library.tables import Image
from morelike.names import checked_annotator
from morelike.teaching import answers as notes
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Shape
from morelike.teaching.subject import AnySubject

SET_ASIDE, REPLACED = "set_aside", "replaced"  # Columns of our own export of answers.
MOST_LINES = 2_000_000
ANSWERED = "answered"  # In an export of results, the column that tells answers from guesses.
_UNMATCHED_NAMED = 20
# What other tools call a column. They count only in a table that has none of a shape's own names.
_OTHER_HEADINGS = {
    "path": PATH_HEADINGS,
    **dict.fromkeys(["label", "answer"], ("choice",)),
    "grade": ("choice", "rating"),
    "class": ("class_name", "choice", "answer"),
}
_ValueOf = Callable[[Shape, str], int | None]


class Row(NamedTuple):
    record: Record
    shape: Shape
    headings: list[str]  # Those of its pictures, and then that of its answer.


class Unmatched(BaseModel):
    line: int
    path: str
    reason: str


class Imported(BaseModel):
    imported: int
    blank: int = Field(description="Rows that held no answer")
    unmatched: list[Unmatched] = Field(description="Rows that were left out")

    @property
    def remarks(self) -> list[str]:
        """For a command to print."""
        return [f"Left out line {row.line}, {row.path}: {row.reason}." for row in self.unmatched]


class ImportOptions(BaseModel):
    """What every import takes. Routes, pages and commands make their parameters from its fields."""

    outcome: ClassVar[type[Imported]] = Imported

    skip_unmatched: bool = Field(False, description="Leave out the rows that match no picture")
    encoding: str | None = Field(
        None, description="Of a CSV that is not UTF-8, such as cp1252 or utf-16"
    )

    def into(self, subject: Any, content: bytes, name: str) -> Imported:
        """All or nothing, as one step that can be undone. A table may hold several shapes."""
        filled, blank, _ = read_rows(subject, content, name, self.encoding)
        answers, unmatched = answers_in(subject, filled, name, self.skip_unmatched)
        editing.give(subject, answers, action="import")
        return Imported(imported=len(answers), blank=blank, unmatched=unmatched)


def answers_in(
    subject: AnySubject,
    filled: list[Row],
    name: str,
    skip_unmatched: bool,
    value_of: _ValueOf | None = None,
) -> tuple[list[Answer], list[Unmatched]]:
    """A kind that reads the cells its own way, with `value_of`, checks the answers itself."""
    found = _look_up(subject, (r.cells[heading] for r, _, own in filled for heading in own[:-1]))

    answers, unmatched = dict[object, tuple[int, Answer]](), list[Unmatched]()
    for record, shape, (*pictures, said) in filled:
        ids = []
        for path in (record.cells[heading] for heading in pictures):
            is_replaced = record.cells[REPLACED].lower() == "yes"
            match = "it was about a picture that has been replaced" if is_replaced else found[path]
            if isinstance(match, int):
                ids.append(match)
            else:
                unmatched.append(Unmatched(line=record.line, path=path, reason=match))
        if len(ids) < len(pictures):
            continue
        try:
            value = (value_of or _value)(shape, record.cells[said])
            answer = _answer(shape, ids, value, record.cells)
            if value_of is None:
                subject.admits(answer)  # Now, so that a refusal can name the line.
        except UserError as error:
            place = f"Line {record.line} of {name} has the {said} {record.cells[said][:100]!r}"
            raise UserError(f"{place}. {error}") from None
        line, earlier = answers.setdefault(answer.key, (record.line, answer))
        if earlier.vote != answer.vote:
            raise UserError(
                f"Lines {line} and {record.line} of {name} answer one question differently. "
                "Remove one, or name who gave each in an “annotator” column."
            )
    if unmatched and not skip_unmatched:
        raise _refusal(unmatched, name)
    return [answer for _, answer in answers.values()], unmatched


def read_rows(
    subject: AnySubject,
    content: bytes,
    name: str,
    encoding: str | None,
    is_left_out: Callable[[Record], bool] = lambda record: False,
) -> tuple[list[Row], int, int]:
    """A row for each answer, how many rows hold no answer, and how many were left out."""
    if max(content.count(b"\n"), content.count(b"\r")) > MOST_LINES:
        raise TooLarge(
            f"{name} has more than {MOST_LINES:,} lines, which is the limit. Remove those that "
            "hold no answer."
        )
    columns = [names for shape in subject.shapes for names in shape.headings]
    wanted = [(*names, *_OTHER_HEADINGS.get(names[0], ())) for names in columns]
    table = open_table(content, name, wanted, encoding)
    layouts = _layouts(subject.shapes, table.headings, name)
    used = ["annotator", SET_ASIDE, REPLACED, ANSWERED, *(h for _, own in layouts for h in own)]
    most, filled, blank, left_out = subject.snapshot.library.settings.max_answers, [], 0, 0
    for line, cells in table.records:
        if not (given := [(shape, own) for shape, own in layouts if own[-1] in cells]):
            blank += 1
            continue
        record = Record(line, {heading: cells.get(heading, "") for heading in used})
        if is_left_out(record):
            left_out += 1
            continue
        filled += [Row(record, shape, own) for shape, own in given]
        if len(filled) > most:
            raise TooLarge(
                f"{name} has too many answers: the limit is {most:,}. Split it, or raise "
                "MORELIKE_MAX_ANSWERS."
            )
    if not (filled or left_out or blank):
        raise UserError(f"{name} has no rows below its header. Add the answers.")
    if not (filled or left_out):
        raise UserError(f"No row of {name} holds an answer. Fill some in.")
    return filled, blank, left_out


def _layouts(
    shapes: Sequence[Shape], headings: list[str], name: str
) -> list[tuple[Shape, list[str]]]:
    """The shapes that the table has all the columns of, each with the headings that it uses."""
    layouts = []
    for shape in shapes:
        found = []
        for names in shape.headings:
            own = [each for each in names if each in headings]
            if len(own) > 1 and own[0] != names[0]:
                raise UserError(
                    f"{name} has both “{own[0]}” and “{own[1]}”. Name the right one “{names[0]}”."
                )
            found.append(own or headed(headings, _OTHER_HEADINGS.get(names[0], ())))
        if all(found):
            layouts.append((shape, [own[0] for own in found]))
    # One column cannot hold the answers of two shapes. It goes to the first.
    layouts = list({own[-1]: (shape, own) for shape, own in reversed(layouts)}.values())[::-1]
    if not layouts:
        quoted = [[f"“{names[0]}”" for names in shape.headings] for shape in shapes]
        wanted = ", or ".join(f"{', '.join(each[:-1])} and {each[-1]}" for each in quoted)
        raise UserError(f"{name} needs the columns {wanted}. Add what is missing.")
    return layouts


def _answer(shape: Shape, ids: list[int], value: int | None, cells: Mapping[str, str]) -> Answer:
    if shape.is_pair and ids[0] == ids[1]:
        raise UserError("Its right picture is the left picture too. Give two.")
    annotator = checked_annotator(cells["annotator"] or None)
    answer = Answer(ids[0], ids[-1], value, annotator)
    set_aside = cells[SET_ASIDE].lower() or "no"
    if set_aside not in ("yes", "no") or (set_aside == "yes" and annotator is None):
        raise UserError(f"Its {SET_ASIDE} must be no or, for a named annotator's vote, yes.")
    return answer.noting(notes.SET_ASIDE, True) if set_aside == "yes" else answer


def _value(shape: Shape, cell: str) -> int | None:
    word, words = re.sub(r"[\s_]+", " ", cell.lower()), {**shape.choices, **shape.synonyms}
    # A spreadsheet may write 1 as 1.0. In a level, three zeros could be thousands instead.
    word = re.sub(r"(?<=\d)[.,]00?$" if shape.highest_level else r"(?<=\d)[.,]0+$", "", word)
    if word in words:
        return words[word]
    if not shape.highest_level:
        raise UserError(f"Write one of: {', '.join(shape.choices)}.")
    if not re.fullmatch("[0-9]{1,9}", word) or not 1 <= int(word) <= shape.highest_level:
        raise UserError("Write a whole number from 1 up, or skip.")
    return int(word)


def _refusal(unmatched: list[Unmatched], name: str) -> UserError:
    named = unmatched[:_UNMATCHED_NAMED]
    listing = "; ".join(f"line {each.line}, {each.path[:200]!r} ({each.reason})" for each in named)
    if more := len(unmatched) - len(named):
        listing += f"; and {more:,} more"
    return UserError(
        f"Nothing was imported, for some rows of {name} match no picture: {listing}. "
        "Mend them, or choose to skip unmatched rows."
    )


def _look_up(subject: AnySubject, paths: Iterable[str]) -> dict[str, int | str]:
    """For each path, the id of its image or the reason why there is none."""
    db, collection = subject.snapshot.db, subject.collection
    query = sa.select(Image.path, Image.id).where(Image.collection_id == collection.id)
    # A present image comes last, and so wins over a missing one with its path.
    query = query.order_by(Image.missing.desc(), Image.id)
    known = dict(db.execute(query.where(~Image.guest)).all())
    guests = dict(db.execute(query.where(Image.guest)).all())
    found: dict[str, int | str] = {path: known.get(path, "") for path in paths}
    if loose := [path for path, id in found.items() if not id]:
        matches = path_matching.match(found, known, collection.folder)
        for path in loose:
            fitting = matches[path]
            # A guest's path means that guest, unless it is one of the collection's own too.
            if path in guests and not (
                len(fitting) == 1 and path_matching.is_end_of(fitting[0], path)
            ):
                found[path] = guests[path]
            elif len(fitting) == 1:
                found[path] = known[fitting[0]]
            elif fitting:
                found[path] = f"it fits {' and '.join(fitting[:2])}"
            else:
                found[path] = "no such picture"
    for path in known:  # Cells are read without the spaces round them.
        if path != (bare := path.strip()) and bare in known:
            found[bare] = "it fits two names that differ only by a space"
    return found
