"""Reads a table as spreadsheets and scripts save it, and keeps text from passing for a formula."""

import itertools
import re
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from morelike.errors import TooLarge, UserError, explain
from morelike.exchange.tables import csv_files, json_files, workbook

MOST_COLUMNS = 2_000
# What other tools call the column of paths. If a table has several, the earliest here is taken.
PATH_HEADINGS = (
    *("path", "file_path", "image_path", "img_path"),
    *("file", "file_name", "image_name", "image", "picture", "image_url"),
)
_TITLE_LINES = 50
_AFTER_A_FILE = re.compile(
    r"(?:(?<=\.[A-Za-z]\w\w)|(?<=\.[A-Za-z]\w{3}))\s+|(?<=\d)\s+(?=\d+\b(?!\S))"
)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

# For each column that a reader looks for, its usual heading and then any others. A pattern is
# matched against the `bare` heading.
Wanted = Sequence[Sequence[str | re.Pattern[str]]]
_Rows = Iterator[tuple[int, list[str]]]


class Record(NamedTuple):
    line: int
    cells: Mapping[str, str]  # By lower-cased heading.


@dataclass(frozen=True)
class Table:
    headings: dict[str, str]  # By each lower-cased heading, how it is written.
    records: Iterator[Record]  # Read as they are asked for. They leave out empty cells.


class NoHeader(UserError):
    """The table lacks the columns that are needed."""


class _Header(NamedTuple):
    columns_found: int
    has_several: bool  # A title may be the name of a column, but it stands alone.
    line: int
    headings: list[str]  # As they are written, with "" where a column has none.
    separator: str

    def rank(self) -> tuple[int, bool, int]:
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
    """A CSV, a workbook or JSON. Its header is the first line with the most of the wanted columns.

    Titles above the header and empty rows are passed over.
    """
    if content.startswith(workbook.SIGNATURES):
        header, rows = _from_workbook(content, name, wanted)
    elif (objects := _from_json(content, name, encoding)) is not None:
        keys = [*dict.fromkeys(key for _, cells in objects for key in cells)]
        _found(_as_header(0, keys, wanted), name, wanted)
        records = (
            Record(
                line, {key.strip().lower(): text for key, v in cells.items() if (text := v.strip())}
            )
            for line, cells in objects
        )
        return Table(_checked([key.strip() for key in keys], name), records)
    else:
        header, rows = _from_text(content, name, wanted, encoding)
    return Table(_checked(header.headings, name), _records(header, rows, name))


def without_header(content: bytes, name: str, encoding: str | None) -> Iterator[_Rows]:
    """Each way of parting the file into rows, the likeliest first. Empty rows are left out."""

    def lines() -> Iterator[str]:
        return csv_files.text_lines(content, name, encoding)

    ways: Iterable[Iterable[tuple[int, list[str]]]]
    if content.startswith(workbook.SIGNATURES):
        ways = (enumerate(sheet, 1) for sheet in workbook.sheets(content, name).values())
    elif (objects := _from_json(content, name, encoding)) is not None:
        ways = [enumerate(([*pair] for _, cells in objects for pair in cells.items()), 1)]
    else:
        separated = [csv_files.rows(lines(), name, each, 0) for each in csv_files.SEPARATORS]
        ways = [*separated, enumerate(map(_parted_by_spaces, lines()), 1)]
    for rows in ways:
        filled = ((line, [*filter(None, map(_cell_text, row))]) for line, row in rows)
        yield (row for row in filled if row[1])


def headed(headings: Iterable[str], names: Sequence[str | re.Pattern[str]]) -> list[str]:
    """The headings that are among `names`, in the order of those. “File Name” is `file_name`."""
    by_bare = defaultdict(list)
    for heading in headings:
        by_bare[bare(heading)].append(heading)
    fitting = (
        key
        for name in names
        for key in ([bare(name)] if isinstance(name, str) else filter(name.fullmatch, [*by_bare]))
    )
    return [heading for key in fitting for heading in by_bare.pop(key, [])]


def bare(heading: str) -> str:
    """In lower case, and without the signs that part words."""
    return re.sub(r"[\s_.-]", "", heading.lower())


def _checked(written: Sequence[str], name: str) -> dict[str, str]:
    if len(written := [*filter(None, written)]) > MOST_COLUMNS:
        raise TooLarge(
            f"{name} has more than {MOST_COLUMNS:,} columns, which is the limit. Remove those "
            "that are not needed."
        )
    for heading, times in Counter(map(str.lower, written)).items():
        if times > 1:
            raise UserError(f"{name} has two columns named “{heading}”. Rename one.")
    return {heading.lower(): heading for heading in written}


def _from_json(
    content: bytes, name: str, encoding: str | None
) -> list[tuple[int, dict[str, str]]] | None:
    lines = csv_files.text_lines(content, name, encoding)
    top = "".join(itertools.islice(lines, _TITLE_LINES))
    if not json_files.START.match(top):
        return None
    while piece := "".join(itertools.islice(lines, 10_000)):  # A list of all lines would be large.
        top += piece
    return [*json_files.objects(top, name)]


def _parted_by_spaces(line: str) -> list[str]:
    """A file's name may hold spaces, and so may a class's. Each number is a cell of its own."""
    cells = _AFTER_A_FILE.split(line.strip())
    return cells if len(cells) > 1 else line.split(maxsplit=1)


def _cell_text(cell: str) -> str:
    text = cell.strip()
    return text.removeprefix("'") if _FORMULA.match(text) else text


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
    best = _found(max(candidates, key=_Header.rank, default=None), name, wanted)
    rest = itertools.chain(top[best.line :], lines)
    return best, csv_files.rows(rest, name, best.separator, above=best.line)


def _from_workbook(content: bytes, name: str, wanted: Wanted) -> tuple[_Header, _Rows]:
    """Sheets of notes are passed over, but a second sheet that could be the table is refused."""
    sheets: dict[str, tuple[_Header, _Rows]] = {}
    for title, lines in workbook.sheets(content, name).items():
        rows = enumerate(lines, 1)
        if top := list(itertools.islice(rows, _TITLE_LINES)):
            header = max((_as_header(*row, wanted) for row in top), key=_Header.rank)
            sheets[title] = header, itertools.chain(top[header.line :], rows)
    enough = min(2, len(wanted))
    tables = [title for title, (header, _) in sheets.items() if header.columns_found >= enough]
    if len(tables) > 1:
        raise UserError(
            f"{name} has a table on both “{tables[0]}” and “{tables[1]}”. Join them, or hide all "
            "sheets but one."
        )
    best, rest = max(sheets.values(), key=lambda sheet: sheet[0].rank(), default=(None, iter([])))
    return _found(best, name, wanted), rest


def _as_header(line: int, cells: list[str], wanted: Wanted, separator: str = "") -> _Header:
    headings = [cell.strip() for cell in cells]
    named = set(headings) - {""}
    found = sum(bool(headed(named, names)) for names in wanted)
    return _Header(found, len(named) > 1, line, headings, separator)


def _found(header: _Header | None, name: str, wanted: Wanted) -> _Header:
    if header is None or not header.columns_found:
        names = " or ".join(f"“{each[0]}”" for each in wanted)
        raise NoHeader(f"The table {name} has no column named {names}. Add one, with that heading.")
    return header


def _records(header: _Header, rows: _Rows, name: str) -> Iterator[Record]:
    headings, width = [*map(str.lower, header.headings)], len(header.headings)
    for line, row in rows:
        # In a workbook, a note beside the table cannot have shifted any other cell.
        if header.separator and any(map(str.strip, row[width:])):
            raise UserError(
                f"Line {line} of {name} has more cells than the header. "
                f"Put quotes round any cell that holds {header.separator!r}."
            )
        texts = zip(headings, row, strict=False)
        cells = {heading: text for heading, cell in texts if cell and (text := _cell_text(cell))}
        if cells:
            cells.pop("", None)
            yield Record(line, cells)
