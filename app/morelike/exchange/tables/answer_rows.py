"""Reads the rows of a table of answers, whatever its layout, and finds their pictures."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from morelike.errors import TooLarge, UserError
from morelike.exchange.tables import layouts
from morelike.exchange.tables.layouts import MISSING, Layout, Row
from morelike.exchange.tables.picture_lookup import Found, PictureLookup
from morelike.exchange.tables.spreadsheet import (
    NoHeader,
    Record,
    headed,
    open_table,
    without_header,
)
from morelike.teaching.answers import Shape
from morelike.teaching.subject import AnySubject

MOST_LINES = 2_000_000
# The further columns of our own tables. Whatever the judge's is called, a row has it as ANNOTATOR.
ANNOTATOR, SET_ASIDE, REPLACED, ANSWERED = "annotator", "set_aside", "replaced", "answered"
REPEAT, SECONDS, TIME, STACKED, SPLIT = "repeat", "seconds", "time", "stacked", "split"
RATING, STARS = "rating", "stars"
_ABOUT = (SET_ASIDE, REPLACED, ANSWERED, REPEAT, SECONDS, TIME, STACKED, SPLIT, RATING, STARS)
_COPIES = ("in_zip", "in_folder")  # Where an export has put each file.
_COPY, _COUNT = "copy", "count"
_LINES_TRIED = 50


@dataclass
class Sheet:
    """What a table says, before it is compared with a subject's choices and answers."""

    name: str
    judge_column: str | None = None
    rows: list[Row] = field(default_factory=list)  # One for each answer.
    found: Found = field(default_factory=dict)
    blank: int = 0
    read_as_blank: set[str] = field(default_factory=set)  # Such as "NA".
    left_out: int = 0

    def says(self, row: Row, heading: str, default: bool = False) -> bool:
        if (cell := row.about.get(heading, "NA")) in MISSING:
            return default
        return layouts.truth(cell, row.line, heading, self.name)


def read(
    subject: AnySubject,
    content: bytes,
    name: str,
    encoding: str | None,
    is_left_out: Callable[[Sheet, Row], bool] = lambda *_: False,
) -> Sheet:
    if max(content.count(b"\n"), content.count(b"\r")) > MOST_LINES:
        raise TooLarge(
            f"{name} has more than {MOST_LINES:,} lines, which is the limit. Remove those that "
            "hold no answer."
        )
    sheet, lookup, shapes = Sheet(name), PictureLookup(subject), subject.shapes
    try:
        table = open_table(content, name, layouts.wanted_columns(shapes), encoding)
        used, records = layouts.layouts_of(shapes, table.headings, name), table.records
        sheet.judge_column = layouts.judge_column(table.headings, used)
        about = {own: found for own in _ABOUT for found in headed(table.headings, [own])}
        about |= dict(zip([_COPY], headed(table.headings, _COPIES), strict=False))
        if all(each.shape.is_pair for each in used):
            about |= dict(zip([_COUNT], headed(table.headings, layouts.COUNT), strict=False))
        about |= {ANNOTATOR: sheet.judge_column} if sheet.judge_column else {}
    except NoHeader:
        if (list_of_rows := _as_a_list(subject, lookup, content, name, encoding)) is None:
            raise
        (used, records), about = list_of_rows, {}
    most = subject.snapshot.library.settings.max_table_answers
    for layout, rows in _by_layout(sheet, used, records, about, is_left_out, most).items():
        finished = layout.finished(rows, name)
        sheet.rows += [row for row in finished if row.said]
        sheet.blank += sum(not row.said for row in finished)
    if not (sheet.rows or sheet.left_out or sheet.blank):
        raise UserError(f"{name} has no rows below its header. Add the answers.")
    if not (sheet.rows or sheet.left_out):
        raise UserError(f"No row of {name} holds an answer. Fill some in.")
    sheet.rows.sort(key=lambda row: row.line)
    # Our own table in a folder of copies serves for the originals, and for the copies too.
    copies = [row._replace(pictures=(row.about.get(_COPY, ""),)) for row in sheet.rows]
    if lookup.count_exact(_paths(copies)) > lookup.count_exact(_paths(sheet.rows)):
        sheet.rows = copies
    sheet.found = lookup.find_for_table(_paths(sheet.rows), content, name)
    return sheet


def _by_layout(
    sheet: Sheet,
    used: Sequence[Layout],
    records: Iterable[Record],
    about: dict[str, str],
    is_left_out: Callable[[Sheet, Row], bool],
    most: int,
) -> dict[Layout, list[Row]]:
    found, total = {layout: list[Row]() for layout in used}, 0
    for record in records:
        cells, rows = record.cells, []
        further = {own: cells[heading] for own, heading in about.items() if heading in cells}
        if further.get(ANNOTATOR) in MISSING:
            sheet.read_as_blank.add(further.pop(ANNOTATOR))
        for layout in used:
            if (said := layout.said_in(record)) in MISSING and said not in layout.shape.choices:
                sheet.read_as_blank.add(said)
            elif said:
                pictures = tuple(cells.get(heading, "") for heading in layout.pictures)
                rows.append(Row(record.line, layout, pictures, said, further))
        if not re.fullmatch("[0-9]{1,9}", times := layouts.plain(further.get(_COUNT, "1"))):
            raise UserError(
                f"Line {record.line} of {sheet.name} has the count {times[:100]!r}. Write how many "
                "times that answer was given, or remove the column."
            )
        if not (rows := rows * min(int(times), most + 1)):
            sheet.blank += 1
        elif is_left_out(sheet, rows[0]):
            sheet.left_out += 1
        elif (total := total + len(rows)) > most:
            raise TooLarge(
                f"{sheet.name} has too many answers: the limit is {most:,}. Split it, or raise "
                "MORELIKE_MAX_TABLE_ANSWERS."
            )
        else:
            for row in rows:
                found[row.layout].append(row)
    return found


def _as_a_list(
    subject: AnySubject, lookup: PictureLookup, content: bytes, name: str, encoding: str | None
) -> tuple[list[Layout], Iterator[Record]] | None:
    """With no header, the columns are known by their cells: pictures, and one for the answer."""
    headings = [each for names in layouts.wanted_columns(subject.shapes) for each in names]
    for rows in without_header(content, name, encoding):
        try:
            top = [*itertools.islice(rows, _LINES_TRIED)]
        except UserError:  # With this separator, it is not valid CSV.
            continue
        found = lookup.find(cell for _, cells in top for cell in cells[:3])
        pictures = {cell for cell, image in found.items() if isinstance(image, int)}
        above = itertools.takewhile(pictures.isdisjoint, (cells for _, cells in top))
        if any(len(cells) > 1 and headed(cells, headings) for cells in above):
            return None  # It has a header after all, which lacks a column.
        for shape in subject.shapes:
            if order := _order_of_columns(shape, [cells for _, cells in top], pictures):
                layout = layouts.without_headings(shape, [f"column {at + 1}" for at in order])
                # Rows above the first full one are titles, unless they name a picture.
                titles = (len(c) != len(order) and c[0] not in pictures for _, c in top)
                rest = itertools.chain(top[[*titles].index(False) :], rows)
                return [layout], (_numbered(*row, len(order), name) for row in rest)
    return None


def _order_of_columns(shape: Shape, rows: list[list[str]], pictures: set[str]) -> list[int] | None:
    """Those of the pictures, and then that of the answer. None if the rows have no such columns."""
    width = len(shape.headings)
    columns = [[cells[at] for cells in rows if len(cells) == width] for at in range(width)]
    order = [*range(1, width), 0] if pictures.isdisjoint(columns[0]) else [*range(width)]
    # Two pictures and no answer could be a winner and a loser, in either order.
    names = [cell for cell in columns[order[-1]] if cell in pictures and "." in cell]
    if any(pictures.isdisjoint(columns[at]) for at in order[:-1]) or (names and not shape.is_pair):
        return None
    return order


def _numbered(line: int, cells: list[str], width: int, name: str) -> Record:
    if len(cells) > width:
        raise UserError(
            f"Line {line} of {name} has {len(cells)} cells, where others have {width}. Mend it, or "
            "add a header that names the columns."
        )
    return Record(line, {f"column {at}": cell for at, cell in enumerate(cells, 1)})


def _paths(rows: Iterable[Row]) -> dict[str, None]:
    return dict.fromkeys(path for row in rows for path in row.pictures)
