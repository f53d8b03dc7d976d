"""Reads a CSV table as spreadsheets save it, and keeps text from being taken for a formula."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from morelike.errors import UserError, explain

_SEPARATORS = ",;\t|"
_TITLE_LINES = 50
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Record:
    line: int
    cells: dict[str, str]  # By lower-cased heading.


def guarded(text: str) -> str:
    """Reading undoes this, also for a text that began with an apostrophe of its own."""
    return f"'{text}" if _FORMULA.match(text) else text


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read ({explain(error)}). Check its path.") from None


def read_table(path: Path, key: str) -> list[Record]:
    return parse_table(read_file(path), str(path), [key])


def parse_table(content: bytes, name: str, keys: Collection[str]) -> list[Record]:
    """The rows below the header, which is the first line with a column named as one of `keys`.

    Any usual separator will do. Titles above the header and empty rows are passed over.
    """
    try:
        lines = io.StringIO(content.decode("utf-8-sig"), newline="").readlines()
    except UnicodeDecodeError:
        raise UserError(f"The table {name} is not UTF-8 text. Save it as “CSV UTF-8”.") from None
    above, separator, headings = _find_header(name, lines, keys)
    reader = csv.reader(lines[above + 1 :], delimiter=separator, skipinitialspace=True)
    records = []
    try:
        for row in reader:
            line, cells = above + 1 + reader.line_num, [_unguarded(cell.strip()) for cell in row]
            if any(cells[len(headings) :]):
                raise UserError(
                    f"Line {line} of {name} has more cells than the header. "
                    f"Put quotes round any cell that holds {separator!r}."
                )
            if any(cells):
                named = itertools.zip_longest(headings, cells, fillvalue="")
                records.append(Record(line, {heading: cell for heading, cell in named if heading}))
    except csv.Error as error:
        line = above + 1 + reader.line_num
        raise UserError(f"Line {line} of {name} is not valid CSV ({error}).") from None
    return records


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _find_header(name: str, lines: list[str], keys: Collection[str]) -> tuple[int, str, list[str]]:
    for above, line in enumerate(lines[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            start = line[: csv.field_size_limit()]
            cells = next(csv.reader([start], delimiter=separator, skipinitialspace=True), [])
            headings = [cell.strip().lower() for cell in cells]
            if not set(keys) & set(headings):
                continue
            for heading, times in Counter(filter(None, headings)).items():
                if times > 1:
                    raise UserError(f"{name} has two columns named “{heading}”. Rename one.")
            return above, separator, headings
    wanted = " or ".join(f"“{key}”" for key in keys)
    raise UserError(f"The table {name} has no column named {wanted}. Add one, with that heading.")
