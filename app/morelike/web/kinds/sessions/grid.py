"""Lays a grid of questions out so that it fills the screen, and reads from left to right.

Landscapes go three to a column and upright pictures two, which keeps all of them large.
"""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from morelike.library.tables import Image

_ROWS, _USUAL_COLUMNS = 6, 4


class Cell(NamedTuple):
    row: int
    column: int
    rows: int
    is_narrow: bool
    is_upright: bool


def laid_out(images: Sequence[Image]) -> list[tuple[Image, Cell]]:
    """In reading order. Laid out again, they keep their places."""
    lying, upright = ([each for each in images if _is_upright(each) == u] for u in (False, True))
    cells = sorted(cells_for(len(lying), len(upright)))
    return [((upright if cell.is_upright else lying).pop(0), cell) for cell in cells]


def cells_for(lying: int, upright: int) -> list[Cell]:
    mixed = int(lying % 3 == 1 and upright % 2 == 1)  # The odd ones share a column.
    lying, upright = lying - mixed, upright - mixed
    narrow = ceil(upright / 2)
    wide = max(ceil(lying / 3), min(lying, _USUAL_COLUMNS - narrow - mixed))
    cells = [Cell(0, wide, 2, False, False), Cell(2, wide, 4, False, True)] * mixed
    for first, columns, count, tall in (
        (0, wide, lying, False),
        (wide + mixed, narrow, upright, True),
    ):
        for column in range(columns):
            rows = _ROWS // len(range(column, count, columns))
            cells += [Cell(row, first + column, rows, tall, tall) for row in range(0, _ROWS, rows)]
    return cells


def _is_upright(image: Image) -> bool:
    return (image.height or 0) > 1.1 * (image.width or 0)
