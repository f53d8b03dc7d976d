"""What a file of vectors holds, and what the readers of the packed formats share."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from morelike.errors import TooLarge, UserError, check_choice
from morelike.exchange.tables.spreadsheet import PATH_HEADINGS, headed
from morelike.names import escape

# A packed file may unpack to so many times its size, or to so many megabytes if that is more.
MOST_GROWTH, ALWAYS_ALLOWED_MB = 100, 100
# NumPy pads each path to the longest. This allows a million paths with one of 4,096 characters.
MOST_GB_OF_PATHS = 20
NUMBERS = "fiub"  # NumPy's kinds of real number.
# An array is often named for all that it holds.
PATH_NAMES = (*PATH_HEADINGS, *(f"{each}s" for each in PATH_HEADINGS))
_BYTES_A_RECORD = 200  # What a row costs beyond its numbers, however well those were packed.
_VECTOR_NAMES = ("vectors", "vector", "embeddings", "embedding", "features")
# The single values in an .npz file that mark it as our own export, and that name its encoder.
VERSION, ENCODER, REVISION = "morelike_version", "encoder", "encoder_revision"
IDS = "ids"  # Such a file has the ids that its images had, which an import does not keep.


@dataclass(frozen=True)
class Origin:
    """What made the vectors of a file that morelike itself exported."""

    encoder: str | None
    revision: str | None


@dataclass(frozen=True)
class Contents:
    vectors: np.ndarray  # (n, d)
    columns: dict[str, list[str]] = field(default_factory=dict)  # n cells for each other name.
    pickled: list[str] = field(default_factory=list)  # The names of columns that cannot be read.
    origin: Origin | None = None  # With one, the vectors and paths are to be stored as they are.


def name_of_vectors(candidates: Collection[str], column: str | None, file: Path) -> str:
    if not candidates:
        raise UserError(f"{file} holds no vectors. Save them as a row of numbers for each picture.")
    if column is not None:
        return check_choice("column of vectors", column, candidates)
    if len(likely := headed(candidates, _VECTOR_NAMES) or [*candidates]) > 1:
        raise UserError(
            f"{file} has vectors in both “{likely[0]}” and “{likely[1]}”. Choose with --column."
        )
    return likely[0]


def limit_growth(file: Path, unpacked: int, rows: int) -> None:
    limit = max(MOST_GROWTH * file.stat().st_size, ALWAYS_ALLOWED_MB * 10**6)
    if unpacked + rows * _BYTES_A_RECORD > limit:
        raise TooLarge(
            f"{file} unpacks to more than {limit / 1e6:,.0f} MB. The limit is {MOST_GROWTH} times "
            f"its size, or {ALWAYS_ALLOWED_MB} MB if that is more. Save the vectors with "
            "numpy.save, and the paths as a --table."
        )


@contextmanager
def explaining_faults(file: Path, kind: str, *faults: type[Exception]) -> Iterator[None]:
    faults += (ValueError, EOFError)
    try:
        yield
    except faults as error:
        if isinstance(error, OSError) and error.errno:  # The disk is at fault, and not the file.
            raise
        raise UserError(f"{file} is not a whole {kind} file ({error}). Write it again.") from None


def as_cell(value: object) -> str:
    text = os.fsdecode(value) if isinstance(value, bytes) else "" if value is None else str(value)
    try:
        text.encode()
    except UnicodeEncodeError:  # It is the name of a file, with bytes that are not UTF-8.
        return escape(text).encode(errors="replace").decode()
    return text
