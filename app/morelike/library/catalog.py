"""One version of a collection in memory: which image has which row, and the rows' geometry."""

from collections.abc import Sequence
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

    def listed(self, among: Sequence[int] | None = None) -> np.ndarray:
        """The positions of the present images, or of those `among` some ids."""
        return np.flatnonzero(self.present & (among is None or np.isin(self.ids, among)))

    def live_rows(self, among: Sequence[int] | None = None) -> np.ndarray:
        return self.space.live if among is None else np.unique(self.rows[self.listed(among)])

    def images_of(self, rows: np.ndarray, among: Sequence[int] | None = None) -> list[int]:
        """For each row, the oldest listed image that has it."""
        listed = self.listed(among)
        listed = listed[np.isin(self.rows[listed], rows)][::-1]
        oldest = dict(zip(self.rows[listed].tolist(), self.ids[listed].tolist(), strict=True))
        return [oldest[row] for row in rows.tolist()]
