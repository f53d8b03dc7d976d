"""One version of a collection in memory: which image has which row of its space."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from morelike.lazy import lazy
from morelike.learning.geometry.space import Space

NO_ROW = -1
Ids = Sequence[int] | np.ndarray


@dataclass(frozen=True)
class Catalog:
    """Covers every image with a vector. Missing ones are not listed, but their answers count."""

    ids: np.ndarray  # (m,), ascending
    rows: np.ndarray  # (m,)
    file_rows: np.ndarray  # (m,): of the vector file, or NO_ROW for a guest.
    present: np.ndarray  # (m,), bool
    companion_of: np.ndarray  # (m,): for a RAW file that shares a JPEG's tile its id, else 0.
    twins: np.ndarray  # (m,): near-duplicates have the same number.
    space: Space
    # In a working set: how many images of the whole collection each one stands for.
    weights: np.ndarray | None = None
    key: Hashable = None  # Tells apart the catalogs of one space.

    @property
    def nbytes(self) -> int:
        return 64 * len(self.ids)

    def positions(self, ids: Ids) -> np.ndarray:
        """Where each id stands in this catalog, or NO_ROW if it has no vector."""
        if len(self.ids) == 0:
            return np.full(len(ids), NO_ROW)
        found = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        return np.where(self.ids[found] == ids, found, NO_ROW)

    def rows_of(self, ids: Ids) -> np.ndarray:
        positions = self.positions(ids)
        known = positions != NO_ROW
        positions[known] = self.rows[positions[known]]
        return positions

    def mask_of(self, ids: Ids) -> np.ndarray:
        mask, positions = np.zeros(len(self.ids), bool), self.positions(ids)
        mask[positions[positions != NO_ROW]] = True
        return mask

    def only(self, ids: Ids) -> "Catalog":
        """With all other images unlisted."""
        key = (self.key, hash(np.asarray(ids, int).tobytes()))
        return self.space.cached(
            key, lambda: replace(self, present=self.present & self.mask_of(ids), key=key)
        )

    @lazy
    def listed(self) -> np.ndarray:
        """The positions of the present images."""
        return np.flatnonzero(self.present)

    @lazy
    def fair(self) -> np.ndarray:
        """The listed positions or, in a working set, those of them that are a random sample."""
        if self.weights is None:
            return self.listed
        return self.listed[self.rows[self.listed] <= self.space.typical[-1]]

    @lazy
    def live_rows(self) -> np.ndarray:
        return np.flatnonzero(self._oldest != NO_ROW)

    def rows_without(self, ids: Ids) -> np.ndarray:
        """The live rows but those of these images, which leaves out their copies too."""
        return self.live_rows[~np.isin(self.live_rows, self.rows_of(ids), kind="table")]

    def images_of(self, rows: np.ndarray) -> list[int]:
        """For each row, the oldest listed image that has it."""
        return self._oldest[rows].tolist()

    def positions_in(self, start: int, stop: int) -> np.ndarray:
        """Of the images whose rows lie in that range."""
        order, rows = self._by_row
        return order[slice(*np.searchsorted(rows, [start, stop]))]

    def positions_of_rows(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the images that have these rows, and for each one an index into `wanted`."""
        order, rows = self._by_row
        starts = np.searchsorted(rows, wanted)
        counts = np.searchsorted(rows, wanted, side="right") - starts
        which = np.repeat(np.arange(len(wanted)), counts)
        return order[
            starts[which] + np.arange(len(which)) - (counts.cumsum() - counts)[which]
        ], which

    @lazy
    def _oldest(self) -> np.ndarray:
        oldest, last_first = np.full(len(self.space), NO_ROW), self.listed[::-1]
        for some in (last_first, last_first[self.companion_of[last_first] == 0]):
            oldest[self.rows[some]] = self.ids[some]
        return oldest

    @lazy
    def _by_row(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.rows)
        return order, self.rows[order]
