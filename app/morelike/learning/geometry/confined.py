"""A space in which only some rows matter, such as those of a small album."""

from collections.abc import Iterator

import numpy as np

from morelike.learning.geometry.space import Block, Examples, Measure, Space


class Confined(Space):
    """Its rows keep their numbers, but kernel columns are computed for the held rows alone."""

    def __init__(self, whole: Space, held: np.ndarray) -> None:
        """`held` is in ascending order."""
        super().__init__(whole.structure, whole.blocks, whole.live, whole.cache, whole.typical)
        key = ("confined", hash(held.tobytes()), *(block.key for block in whole.blocks))
        block = Block(key, len(held), lambda which: whole.rows(held[which]).points)
        self._held = held
        self._part = Space(whole.structure, [block], np.arange(len(held)), whole.cache)

    def columns(
        self, measure: Measure, examples: Examples, rows: np.ndarray | None = None
    ) -> np.ndarray:
        if rows is None or not np.isin(rows, self._held).all():
            return super().columns(measure, examples, rows)
        return self._part.columns(measure, examples, np.searchsorted(self._held, rows))

    def columns_in_chunks(
        self, measure: Measure, examples: Examples
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """It leaves out the rows that are not held."""
        for places, columns in self._part.columns_in_chunks(measure, examples):
            yield self._held[places], columns
