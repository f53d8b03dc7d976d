"""How the pictures of a space look, as features for the learners of an order.

An encoder's final vector says what a picture shows, and has learnt to ignore blur, light and
colour. Statistics of its early layers still hold those, and so do a few plain measures.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

NO_LINE = -1
_LINES_IN_PROCESSOR_CACHE = 256


@dataclass(frozen=True)
class Looks:
    """The columns are each group of layers in turn, and then the measures.

    A group's features have a mean squared length of 1, and each measure has a variance of 1.
    """

    key: Hashable  # Changes whenever the features do.
    codes: np.ndarray  # (lines, width), int8
    units: np.ndarray  # (width,): what a code of 1 stands for.
    groups: int
    measures: int
    lines: np.ndarray  # (n,): each row's line of `codes`. With NO_LINE, a row counts as average.
    extra: np.ndarray  # (e, width): the codes of pictures from elsewhere, as further lines.

    @property
    def nbytes(self) -> int:
        return self.lines.nbytes + self.extra.nbytes

    @property
    def parts(self) -> np.ndarray:
        """(width,): for each column, the number of its group or, after those, of its measure."""
        size = (len(self.units) - self.measures) // max(self.groups, 1)
        sizes = [size] * self.groups + [1] * self.measures
        return np.repeat(np.arange(len(sizes)), sizes)

    def of(self, rows: np.ndarray) -> np.ndarray:
        return self._codes_of(self.lines[rows]) * self.units

    def times(self, weights: np.ndarray) -> np.ndarray:
        """Every row's features times the weights, without a copy of them all."""
        weights, found = (weights * self.units).astype(np.float32), np.empty(len(self.lines))
        for start in range(0, len(found), _LINES_IN_PROCESSOR_CACHE):
            part = slice(start, start + _LINES_IN_PROCESSOR_CACHE)
            found[part] = self._codes_of(self.lines[part]) @ weights
        return found

    def _codes_of(self, lines: np.ndarray) -> np.ndarray:
        codes = self.codes.take(lines, axis=0, mode="clip").astype(np.float32)
        codes[lines == NO_LINE] = 0
        beyond = lines >= len(self.codes)
        codes[beyond] = self.extra[lines[beyond] - len(self.codes)]
        return codes
