"""The pictures' dates as a fit, so that a search can sort its matches by them."""

from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from morelike.lazy import lazy
from morelike.library.tables import Image
from morelike.library.vectors.catalog import NO_ROW
from morelike.teaching.fit import Fit


@dataclass(frozen=True, kw_only=True)
class Dated(Fit):
    @property
    def needed_ids(self) -> list[int]:
        return []

    @property
    def scores(self) -> np.ndarray:
        """In seconds. NaN for a row that has no date, which then comes last in either direction."""
        return self._scores

    @lazy
    def _scores(self) -> np.ndarray:
        assert self.catalog is not None
        key = ("dates", self.collection.version)
        ids, seconds = self.catalog.space.cache.get(key, self._read)
        rows, scores = self.catalog.rows_of(ids), np.full(len(self.catalog.space), np.nan)
        scores[rows[rows != NO_ROW]] = seconds[rows != NO_ROW]
        return scores

    def _read(self) -> np.ndarray:
        dated = (Image.collection_id == self.collection.id, Image.taken_at.is_not(None))
        query = sa.select(Image.id, Image.taken_at).where(*dated, ~Image.missing)
        found = self.snapshot.db.connection().execute(query).all()
        moments = np.array([moment for _, moment in found], "datetime64[s]")
        return np.array([[id for id, _ in found], moments.astype(np.int64)], np.int64)
