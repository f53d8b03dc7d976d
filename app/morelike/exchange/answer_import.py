"""Brings answers in from a table: an export of ours, or one typed in a spreadsheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sa
from pydantic import BaseModel, Field

from morelike.collections.tables import Image
from morelike.errors import UserError
from morelike.exchange.exports import SET_ASIDE
from morelike.exchange.spreadsheet import Record, parse_table
from morelike.names import checked_annotator
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Shape
from morelike.teaching.subject import AnySubject

_UNMATCHED_NAMED = 20


class Unmatched(BaseModel):
    line: int
    path: str
    reason: str


class Imported(BaseModel):
    imported: int
    blank: int = Field(description="Rows that held no answer")
    unmatched: list[Unmatched] = Field(description="Rows that were left out")


def import_answers(
    subject: AnySubject, content: bytes, name: str, skip_unmatched: bool = False
) -> Imported:
    """All or nothing, as one step that can be undone. A table may hold several shapes."""
    records = parse_table(content, name, [h for s in subject.shapes for h in s.headings[0]])
    if not records:
        raise UserError(f"{name} has no rows below its header. Add the answers.")
    layouts = _layouts(subject.shapes, records[0], name)
    filled = [(r, shape, own) for r in records for shape, own in layouts if r.cells[own[-1]]]
    if not filled:
        raise UserError(f"No row of {name} holds an answer. Fill some in.")
    subject.snapshot.library.settings.check_answer_count(len(filled))
    found = _look_up(subject, (r.cells[heading] for r, _, own in filled for heading in own[:-1]))

    answers, unmatched = dict[object, tuple[int, Answer]](), list[Unmatched]()
    for record, shape, (*pictures, said) in filled:
        ids = []
        for path in (record.cells[heading] for heading in pictures):
            if isinstance(match := found[path], int):
                ids.append(match)
            else:
                unmatched.append(Unmatched(line=record.line, path=path, reason=match))
        if len(ids) < len(pictures):
            continue
        try:
            answer = _answer(subject, shape, ids, record.cells[said], record.cells)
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
    editing.give(subject, [answer for _, answer in answers.values()], action="import")
    blank = len(records) - len({record.line for record, _, _ in filled})
    return Imported(imported=len(answers), blank=blank, unmatched=unmatched)


def _layouts(shapes: Sequence[Shape], record: Record, name: str) -> list[tuple[Shape, list[str]]]:
    """The shapes that the table has all the columns of, each with the headings that it uses."""
    layouts = []
    for shape in shapes:
        found = [[each for each in names if each in record.cells] for names in shape.headings]
        for names, own in zip(shape.headings, found, strict=True):
            if len(own) > 1 and own[0] != names[0]:
                raise UserError(
                    f"{name} has both “{own[0]}” and “{own[1]}”. Name the right one “{names[0]}”."
                )
        if all(found):
            layouts.append((shape, [own[0] for own in found]))
    if not layouts:
        quoted = [[f"“{names[0]}”" for names in shape.headings] for shape in shapes]
        wanted = ", or ".join(f"{', '.join(each[:-1])} and {each[-1]}" for each in quoted)
        raise UserError(f"{name} needs the columns {wanted}. Add what is missing.")
    return layouts


def _answer(
    subject: AnySubject, shape: Shape, ids: list[int], cell: str, cells: Mapping[str, str]
) -> Answer:
    if shape.is_pair and ids[0] == ids[1]:
        raise UserError("Its right picture is the left picture too. Give two.")
    annotator = checked_annotator(cells.get("annotator") or None)
    answer = Answer(ids[0], ids[-1], _value(shape, cell), annotator)
    subject.admits(answer)  # Now, so that a refusal can name the line.
    set_aside = cells.get(SET_ASIDE, "").lower() or "no"
    if set_aside not in ("yes", "no") or (set_aside == "yes" and annotator is None):
        raise UserError(f"Its {SET_ASIDE} must be no or, for a named annotator's vote, yes.")
    return answer.noting(set_aside=True) if set_aside == "yes" else answer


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
        for path, match in _match_loosely(loose, known, collection.folder).items():
            found[path] = match if isinstance(match, int) else guests.get(path, match)
    for path in known:  # Cells are read without the spaces round them.
        if path != (bare := path.strip()) and bare in known:
            found[bare] = "it fits two names that differ only by a space"
    return found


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
