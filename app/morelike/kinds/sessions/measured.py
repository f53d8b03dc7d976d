"""A plain measure as a fit, so that a search can use it wherever it can use a scale."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from morelike.lazy import lazy
from morelike.library import plain_measures
from morelike.library.plain_measures import Measure
from morelike.library.vectors.catalog import NO_ROW
from morelike.teaching.fit import Fit


@dataclass(frozen=True, kw_only=True)
class Measured(Fit):
    measure: Measure
    brought: Mapping[int, float]  # By image id: the values of a saved model's pictures.

    @property
    def needed_ids(self) -> list[int]:
        return []

    @property
    def scores(self) -> np.ndarray:
        """NaN for a row that has not been measured."""
        return self._scores

    def level_of(self, image_id: int) -> float | None:
        if self.catalog is None or (row := self.catalog.rows_of([image_id])[0]) == NO_ROW:
            return None
        return None if np.isnan(self.scores[row]) else float(self.scores[row])

    @lazy
    def _scores(self) -> np.ndarray:
        assert self.catalog is not None
        catalog, library = self.catalog, self.snapshot.library
        values = plain_measures.of_images(library, self.collection, catalog, self.measure)
        for id, level in self.brought.items():
            values[(catalog.ids == id) & np.isnan(values)] = level
        scores = np.full(len(catalog.space), np.nan)
        scores[catalog.rows] = values
        return scores
