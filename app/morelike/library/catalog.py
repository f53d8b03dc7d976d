"""One version of a collection in memory: which image has which row, and the rows' geometry."""

from dataclasses import dataclass

import numpy as np

from morelike.learning.space import Space

NO_ROW = -1


@dataclass(frozen=True)
class Catalog:
    """Covers every image with a vector. Missing ones are not listed, but their answers count."""

    ids: np.ndarray  # (m,), ascending
    rows: np.ndarray  # (m,)
    present: np.ndarray  # (m,), bool
    space: Space

    def positions(self, ids: list[int]) -> np.ndarray:
        """Where each id stands in this catalog, or NO_ROW if it has no vector."""
        found = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        return np.where(self.ids[found] == ids, found, NO_ROW)

    def rows_of(self, ids: list[int]) -> np.ndarray:
        positions = self.positions(ids)
        return np.where(positions == NO_ROW, NO_ROW, self.rows[positions])

    def images_of(self, rows: np.ndarray) -> list[int]:
        """For each row, the oldest present image that has it."""
        return [int(self.ids[np.argmax((self.rows == row) & self.present)]) for row in rows]
