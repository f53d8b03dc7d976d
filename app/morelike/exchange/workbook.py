"""The cells of an .xlsx workbook, as text."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from morelike.errors import TooLarge, UserError
from morelike.exchange import archives

MOST_UNPACKED_MB = 30
MOST_ELEMENTS = 1_000_000  # Of XML. A cell takes two or three.
MOST_CELLS = 2_000_000  # Of one sheet, with the empty ones that lie between the others.
# The second is that of .xls files, and of workbooks that have a password.
SIGNATURES = (archives.SIGNATURE, b"\xd0\xcf\x11\xe0")
_WAY_OUT = "Save the sheet as “CSV UTF-8”."


def sheets(content: bytes, name: str) -> dict[str, Iterator[list[str]]]:
    """The lines of each sheet that is not hidden, by its title. A formula gives its last result."""
    import openpyxl

    with _explaining_faults(name), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about formatting, which is not used.
        book = openpyxl.load_workbook(
            _unpacked(content, name), read_only=True, data_only=True, keep_links=False
        )
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return {sheet.title: _lines(sheet, name) for sheet in shown}


def _unpacked(content: bytes, name: str) -> io.BytesIO:
    """openpyxl reads some members in one go, so it is given a copy that is not compressed."""
    copy, elements = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(content)) as packed, zipfile.ZipFile(copy, "w") as plain:
        if archives.unpacked_size(packed) > MOST_UNPACKED_MB * 1e6:
            raise _too_large(name)
        for member in packed.infolist():
            with packed.open(member) as source, plain.open(member.filename, "w") as target:
                while piece := source.read(2**16):
                    target.write(piece)
                    elements += piece.count(b"<") - piece.count(b"</")
                    if elements > MOST_ELEMENTS:
                        raise _too_large(name)
    return copy


def _lines(sheet: Any, name: str) -> Iterator[list[str]]:
    cells = characters = 0
    with _explaining_faults(name):
        sheet.reset_dimensions()  # Some programs state too few lines, and others far too many.
        for values in sheet.iter_rows(values_only=True):
            if (cells := cells + max(len(values), 1)) > MOST_CELLS:
                raise TooLarge(
                    f"The sheet “{sheet.title}” of {name} spans more than {MOST_CELLS:,} cells, "
                    f"which is the limit. {_WAY_OUT}"
                )
            line = [*map(_text, values)]
            # A workbook stores a text once, however many cells hold it.
            if (characters := characters + sum(map(len, line))) > MOST_UNPACKED_MB * 1e6:
                raise _too_large(name)
            yield line


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.15g}"  # As many digits as a spreadsheet shows.
        case datetime():
            return str(value).removesuffix(" 00:00:00")
    return str(value)


def _too_large(name: str) -> TooLarge:
    return TooLarge(
        f"{name} unpacks to more than {MOST_UNPACKED_MB} MB or {MOST_ELEMENTS:,} XML elements, "
        f"which is the limit for a workbook. {_WAY_OUT}"
    )


@contextmanager
def _explaining_faults(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file.
        raise UserError(
            f"{name} is damaged, has a password, or is another kind of file than an .xlsx "
            "workbook. Save it as .xlsx or as “CSV UTF-8”, with no password."
        ) from error
