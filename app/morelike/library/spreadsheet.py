"""Reads a CSV table as spreadsheets save it."""

import csv
import io
import itertools
from dataclasses import dataclass
from pathlib import Path

from morelike.errors import UserError, explain

_SEPARATORS = ",;\t|"
_TITLE_LINES = 50


@dataclass(frozen=True)
class Record:
    line: int
    cells: dict[str, str]  # By lower-cased heading.


def read_table(path: Path, key: str) -> list[Record]:
    """The rows below the header, which is the first line with a column named `key`.

    Any usual separator will do. Titles above the header and empty rows are passed over.
    """
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise UserError(f"The table {path} cannot be read ({explain(error)}).") from None
    except UnicodeDecodeError:
        raise UserError(f"The table {path} is not UTF-8 text. Save it as “CSV UTF-8”.") from None

    lines = io.StringIO(text, newline="").readlines()
    above, separator, headings = _find_header(path, lines, key)
    reader = csv.reader(lines[above + 1 :], delimiter=separator, skipinitialspace=True)
    records = []
    try:
        for row in reader:
            line, cells = above + 1 + reader.line_num, [cell.strip() for cell in row]
            if any(cells[len(headings) :]):
                raise UserError(
                    f"Line {line} of {path} has more cells than the header. "
                    f"Put quotes round any cell that holds {separator!r}."
                )
            if any(cells):
                named = itertools.zip_longest(headings, cells, fillvalue="")
                records.append(Record(line, {name: cell for name, cell in named if name}))
    except csv.Error as error:
        line = above + 1 + reader.line_num
        raise UserError(f"Line {line} of {path} is not valid CSV ({error}).") from None
    return records


def _find_header(path: Path, lines: list[str], key: str) -> tuple[int, str, list[str]]:
    for above, line in enumerate(lines[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            start = line[: csv.field_size_limit()]
            cells = next(csv.reader([start], delimiter=separator, skipinitialspace=True), [])
            headings = [cell.strip().lower() for cell in cells]
            if key not in headings:
                continue
            for heading in filter(None, headings):
                if headings.count(heading) > 1:
                    raise UserError(f"{path} has two columns named “{heading}”. Rename one.")
            return above, separator, headings
    raise UserError(f"The table {path} has no column named “{key}”. Add one, with that heading.")
