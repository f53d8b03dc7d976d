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
        _check_size(file := io.BytesIO(content), name)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return {sheet.title: _lines(sheet, name) for sheet in shown}


def _check_size(file: io.BytesIO, name: str) -> None:
    """openpyxl takes far more memory for an XML element than the element's text does."""
    with zipfile.ZipFile(file) as archive:
        if archives.unpacked_size(archive) > MOST_UNPACKED_MB * 1e6:
            raise _too_large(name)
        parts = (archive.open(member).read(member.file_size) for member in archive.infolist())
        if sum(part.count(b"<") - part.count(b"</") for part in parts) > MOST_ELEMENTS:
            raise _too_large(name)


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
