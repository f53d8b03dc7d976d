"""A space in which only some rows matter, such as those of a small album."""

from collections.abc import Iterator

import numpy as np

from morelike.learning.geometry.space import Block, Examples, Measure, Space

SMALL_SHARE = 0.25  # An album that holds less of the collection is scored alone.


class SubsetSpace(Space):
    """Its rows keep their numbers, but kernel columns are computed for the subset alone."""

    def __init__(self, whole: Space, subset: np.ndarray) -> None:
        """`subset` lists the rows, in ascending order."""
        super().__init__(whole.structure, whole.blocks, whole.live, whole.cache, whole.typical)
        key = ("subset", hash(subset.tobytes()), *(block.key for block in whole.blocks))
        block = Block(key, len(subset), lambda which: whole.rows(subset[which]).points)
        self._subset = subset
        self._part = Space(whole.structure, [block], np.arange(len(subset)), whole.cache)

    def columns(
        self, measure: Measure, examples: Examples, rows: np.ndarray | None = None
    ) -> np.ndarray:
        if rows is None or not np.isin(rows, self._subset).all():
            return super().columns(measure, examples, rows)
        return self._part.columns(measure, examples, np.searchsorted(self._subset, rows))

    def columns_in_chunks(
        self, measure: Measure, examples: Examples
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """It leaves out the rows outside the subset."""
        for places, columns in self._part.columns_in_chunks(measure, examples):
            yield self._subset[places], columns
