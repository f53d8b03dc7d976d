"""Reads a table as spreadsheets save it, and keeps text from being taken for a formula."""

import itertools
import re
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from morelike.errors import TooLarge, UserError, explain
from morelike.exchange.tables import csv_files, workbook

MOST_COLUMNS = 2_000
# What other tools call the column of paths. If a table has several, the earliest here is taken.
PATH_HEADINGS = (
    *("path", "file_path", "image_path", "img_path"),
    *("file", "file_name", "image_name", "image", "picture", "image_url"),
)
_TITLE_LINES = 50
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

Wanted = Sequence[Sequence[str]]  # For each column that a reader looks for, its possible headings.
_Rows = Iterator[tuple[int, list[str]]]


class Record(NamedTuple):
    line: int
    cells: Mapping[str, str]  # By lower-cased heading.


@dataclass(frozen=True)
class Table:
    headings: list[str]  # Lower-cased.
    records: Iterator[Record]  # Read as they are asked for. They leave out empty cells.


class _Header(NamedTuple):
    columns_found: int
    has_several: bool  # A title may be the name of a column, but it stands alone.
    line: int
    headings: list[str]  # With "" where a column has none.
    separator: str

    def fitness(self) -> tuple[int, bool, int]:
        return self.columns_found, self.has_several, -self.line


def guarded(text: str) -> str:
    """Reading undoes this, also for a text that began with an apostrophe of its own."""
    return f"'{text}" if _FORMULA.match(text) else text


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read ({explain(error)}). Check its path.") from None


def read_table(path: Path, key: str, encoding: str | None = None) -> list[Record]:
    """All of a table that has the column `key`. Each record has a cell for every heading."""
    table = open_table(read_file(path), str(path), [[key]], encoding)
    empty = dict.fromkeys(table.headings, "")
    return [Record(line, ChainMap(dict(cells), empty)) for line, cells in table.records]


def open_table(content: bytes, name: str, wanted: Wanted, encoding: str | None = None) -> Table:
    """A CSV file or a workbook. Its header is the first line with the most of the wanted columns.

    Titles above the header and empty rows are passed over.
    """
    if content.startswith(workbook.SIGNATURES):
        header, rows = _from_workbook(content, name, wanted)
    else:
        header, rows = _from_text(content, name, wanted, encoding)
    headings = [*filter(None, header.headings)]
    if len(headings) > MOST_COLUMNS:
        raise TooLarge(
            f"{name} has more than {MOST_COLUMNS:,} columns, which is the limit. Remove those "
            "that are not needed."
        )
    for heading, times in Counter(headings).items():
        if times > 1:
            raise UserError(f"{name} has two columns named “{heading}”. Rename one.")
    return Table(headings, _records(header, rows, name))


def headed(headings: Iterable[str], names: Sequence[str]) -> list[str]:
    """The headings that are among `names`, in the order of those. “File Name” is `file_name`."""
    order = [*map(_bare, names)]
    found = [heading for heading in headings if _bare(heading) in order]
    return sorted(found, key=lambda heading: order.index(_bare(heading)))


def _bare(heading: str) -> str:
    return "".join(heading.lower().replace("_", "").replace("-", "").split())


def _from_text(
    content: bytes, name: str, wanted: Wanted, encoding: str | None
) -> tuple[_Header, _Rows]:
    lines = csv_files.text_lines(content, name, encoding)
    top = list(itertools.islice(lines, _TITLE_LINES))
    candidates = (
        _as_header(number, csv_files.split(line, separator), wanted, separator)
        for number, line in enumerate(top, 1)
        for separator in csv_files.SEPARATORS
    )
    best = _found(max(candidates, key=_Header.fitness, default=None), name, wanted)
    rest = itertools.chain(top[best.line :], lines)
    return best, csv_files.rows(rest, name, best.separator, above=best.line)


def _from_workbook(content: bytes, name: str, wanted: Wanted) -> tuple[_Header, _Rows]:
    """Sheets of notes are passed over, but a second sheet that could be the table is refused."""
    sheets: dict[str, tuple[_Header, _Rows]] = {}
    for title, lines in workbook.sheets(content, name).items():
        rows = enumerate(lines, 1)
        if top := list(itertools.islice(rows, _TITLE_LINES)):
            header = max((_as_header(*row, wanted) for row in top), key=_Header.fitness)
            sheets[title] = header, itertools.chain(top[header.line :], rows)
    enough = min(2, len(wanted))
    tables = [title for title, (header, _) in sheets.items() if header.columns_found >= enough]
    if len(tables) > 1:
        raise UserError(
            f"{name} has a table on both “{tables[0]}” and “{tables[1]}”. Join them, or hide all "
            "sheets but one."
        )
    best, rest = max(
        sheets.values(), key=lambda sheet: sheet[0].fitness(), default=(None, iter([]))
    )
    return _found(best, name, wanted), rest


def _as_header(line: int, cells: list[str], wanted: Wanted, separator: str = "") -> _Header:
    headings = [cell.strip().lower() for cell in cells]
    named = set(map(_bare, set(headings))) - {""}
    found = sum(not named.isdisjoint(map(_bare, names)) for names in wanted)
    return _Header(found, len(named) > 1, line, headings, separator)


def _found(header: _Header | None, name: str, wanted: Wanted) -> _Header:
    if header is None or not header.columns_found:
        names = " or ".join(f"“{each[0]}”" for each in wanted)
        raise UserError(
            f"The table {name} has no column named {names}. Add one, with that heading."
        )
    return header


def _records(header: _Header, rows: _Rows, name: str) -> Iterator[Record]:
    width = len(header.headings)
    for line, row in rows:
        # In a workbook, a note beside the table cannot have shifted any other cell.
        if header.separator and any(map(str.strip, row[width:])):
            raise UserError(
                f"Line {line} of {name} has more cells than the header. "
                f"Put quotes round any cell that holds {header.separator!r}."
            )
        cells = {
            heading: text.removeprefix("'") if _FORMULA.match(text) else text
            for heading, cell in zip(header.headings, row, strict=False)
            if (text := cell.strip())
        }
        if cells:
            cells.pop("", None)
            yield Record(line, cells)
