"""The cells of a CSV file, whichever of the usual separators it has."""

import csv
import io
from collections.abc import Iterator

from morelike.errors import TooLarge, UserError

SEPARATORS = ",;\t|"
LONGEST_ROW = 1_000_000  # In characters.


def text_lines(content: bytes, name: str, encoding: str | None) -> Iterator[str]:
    """Decoded as they are asked for, so that a refusal need not wait for the whole file."""
    encoding = encoding or "UTF-8"
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    except (LookupError, ValueError):
        raise UserError(
            f"There is no text encoding {encoding[:50]!r}. Name one such as cp1252 or utf-16."
        ) from None
    try:
        while line := text.readline(LONGEST_ROW + 1):
            line.encode()  # It raises for half a character, which a few codecs can give.
            if "\0" in line[:2]:  # UTF-16 can pass for UTF-8 in which every other byte is zero.
                raise UnicodeError
            yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise UserError(
            f"The table {name} is not {encoding} text. Save it as “CSV UTF-8” or as .xlsx, or "
            "name its encoding, such as cp1252 or utf-16: with --encoding, the API's “encoding”, "
            "or “Text encoding” on the page."
        ) from None


def split(line: str, separator: str) -> list[str]:
    """A line that may be a title, and so need not be valid CSV."""
    start = line[: csv.field_size_limit()]
    return next(csv.reader([start], delimiter=separator, skipinitialspace=True), [])


def rows(
    lines: Iterator[str], name: str, separator: str, above: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number of its last line. `above` lines have been read before."""
    number, length = above, 0

    def measured() -> Iterator[str]:
        nonlocal length
        for line in lines:
            if (length := length + len(line)) > LONGEST_ROW:
                raise TooLarge(
                    f"Line {number + 1} of {name} has more than {LONGEST_ROW:,} characters, which "
                    "is the limit. Check its quotes, or remove the columns that are not needed."
                )
            yield line

    # Unless it is strict, a quote that is never closed swallows the rows after it.
    reader = csv.reader(measured(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            number, length = above + reader.line_num, 0
            yield number, cells
    except csv.Error as error:
        raise UserError(
            f"Line {number + 1} of {name} is not valid CSV ({error}). Check its quotes."
        ) from None
