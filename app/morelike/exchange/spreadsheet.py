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
    # Unless it is strict, a quote that is never closed swallows the rows after it.
    reader = csv.reader(lines[above + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    records, line = [], above + 1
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
        raise UserError(
            f"Line {line + 1} of {name} is not valid CSV ({error}). Check its quotes."
        ) from None
    return records


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _find_header(name: str, lines: list[str], keys: Collection[str]) -> tuple[int, str, list[str]]:
    found = []
    for above, line in enumerate(lines[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            start = line[: csv.field_size_limit()]
            cells = next(csv.reader([start], delimiter=separator, skipinitialspace=True), [])
            if set(keys) & set(headings := [cell.strip().lower() for cell in cells]):
                found.append((above, separator, headings))
    if found:
        # A title may be one such word alone.
        header = next((each for each in found if sum(map(bool, each[2])) > 1), found[0])
        for heading, times in Counter(filter(None, header[2])).items():
            if times > 1:
                raise UserError(f"{name} has two columns named “{heading}”. Rename one.")
        return header
    wanted = " or ".join(f"“{key}”" for key in keys)
    raise UserError(f"The table {name} has no column named {wanted}. Add one, with that heading.")
