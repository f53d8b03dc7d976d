"""A cull's fit: its verdicts as lists, and its stacks in the order in which they are asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import sqlalchemy as sa

from morelike.kinds.culls.schemas import KEEP, NO_STARS, VERDICTS, Tally, Verdict
from morelike.kinds.culls.verdicts import FAULTS, Verdicts
from morelike.lazy import lazy
from morelike.library import images
from morelike.library.stacks import exposures
from morelike.library.tables import Image
from morelike.library.vectors.catalog import NO_ROW
from morelike.teaching.fit import Fit
from morelike.teaching.ranking import OPEN, RELEVANT, Ranking


@dataclass(frozen=True)
class Judged:
    """What a cull says of one file."""

    stack: int  # The lowest id in it.
    frames: int  # How many pictures that has.
    verdict: Verdict
    stars: int | None
    faults: list[str]
    answered: bool
    is_held: bool
    is_bracket: bool
    score: float


@dataclass(frozen=True, kw_only=True)
class Culling(Fit):
    """Its list goes stack by stack. Identical files share a row, so rows have no scores."""

    exact: bool = True
    table: Verdicts | None  # Of all its pictures, also when it lists only some. None with none.
    asks_about_lone_keepers: bool

    @lazy
    def scores(self) -> np.ndarray:
        assert self.catalog is not None
        return np.zeros(len(self.catalog.space))

    @property
    def needed_ids(self) -> list[int]:
        return []

    @lazy
    def groups(self) -> np.ndarray:
        assert self.table is not None
        return np.where(self.table.is_answered[self._places], RELEVANT, OPEN).astype(np.int8)

    @lazy
    def ranking(self) -> Ranking:
        assert self.catalog is not None and self.table is not None
        ties = [self.table.frames.stacks[self._places], self._places, self.follows]
        level = np.zeros(len(self._places))
        ranking, tiles = Ranking(level, level, ties, None), exposures.tiles_in(self.catalog)
        return ranking if tiles is None else ranking.grouped(tiles)

    def part(self, *verdicts: int) -> Self:
        if self.catalog is None or self.table is None:
            return self
        is_wanted = np.isin(self.table.verdicts[self._places], verdicts)
        return self.only(self.catalog.ids[self.catalog.listed[is_wanted]])

    def judged(self, ids: Sequence[int]) -> list[Judged]:
        """Of listed images."""
        if not ids:
            return []
        table = self.table
        assert table is not None
        at, frames = table.frames.places(ids), table.frames
        plain = (table.is_answered, table.is_held, table.is_bracket, table.scores)
        return [
            *map(
                Judged,
                frames.ids[frames.stacks[at]].tolist(),
                frames.sizes[at].tolist(),
                [VERDICTS[each] for each in table.verdicts[at].tolist()],
                [None if each == NO_STARS else each for each in table.stars[at].tolist()],
                [[*compress(FAULTS, each)] for each in table.faults[at].tolist()],
                *(each[at].tolist() for each in plain),
            )
        ]

    def stack_of(self, image_id: int) -> list[int]:
        """The pictures that it is stacked with, itself included. Empty if it is not listed."""
        if self.table is None or (at := self.table.frames.places([image_id])[0]) == NO_ROW:
            return []
        frames = self.table.frames
        return frames.ids[frames.stacks == frames.stacks[at]].tolist()

    @lazy
    def queue(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each stack's number, whether it awaits an answer, and whether it is a lone keeper.

        The least certain come first, and lone keepers last.
        """
        if (table := self.table) is None:
            return np.zeros(0, int), np.zeros(0, bool), np.zeros(0, bool)
        frames = table.frames
        is_single = (frames.sizes == 1) & (table.verdicts == KEEP)
        firsts = np.flatnonzero(frames.stacks == np.arange(len(frames.ids)))
        firsts = firsts[~is_single[firsts] | self.asks_about_lone_keepers]
        firsts = firsts[np.lexsort([-table.doubt[firsts], frames.sizes[firsts] == 1])]
        return frames.ids[firsts], frames.most(~table.is_answered)[firsts], is_single[firsts]

    def batch(self, size: int, unasked: Sequence[int]) -> list[Image]:
        """Whole stacks, until there are at least so many pictures."""
        if (table := self.table) is None:
            return []
        frames, (numbers, _, is_single) = table.frames, self.queue
        turns = np.full(len(frames.ids), NO_ROW)
        turns[frames.places(numbers[np.argsort(is_single, kind="stable")])] = range(len(numbers))
        turns = turns[frames.stacks]
        at = np.flatnonzero((turns != NO_ROW) & ~table.is_answered & ~np.isin(frames.ids, unasked))
        at = at[np.argsort(turns[at], kind="stable")]
        return self.images(frames.ids[at[np.isin(turns[at], turns[at[:size]])]].tolist())

    def tally(self) -> Tally:
        if self.catalog is None or (table := self.table) is None:
            return Tally()
        frames, (_, is_open, is_single) = table.frames, self.queue
        counts = np.bincount(table.verdicts, minlength=len(VERDICTS)).tolist()
        return Tally(
            **dict(zip(VERDICTS, counts, strict=True)),
            stacks_found=len(np.unique(frames.stacks[frames.sizes > 1])),
            stacks_left=int((is_open & ~is_single).sum()),
            bytes_freed=int(
                self.sizes[self.catalog.listed][table.verdicts[self._places] != KEEP].sum()
            ),
            unmeasured=int((~table.is_measured).sum()),
        )

    @property
    def sizes(self) -> np.ndarray:
        """Of the file of each image in the catalog, in bytes."""

        catalog = self.catalog
        assert catalog is not None

        def read() -> np.ndarray:
            query = sa.select(Image.id, Image.size).where(Image.size.is_not(None))
            query = query.where(Image.collection_id == self.collection.id)
            ids, sizes = images.in_bulk(self.snapshot.db, query)
            found = np.zeros(len(catalog.ids) + 1, np.int64)
            found[catalog.positions(ids)] = sizes
            return found[:-1]

        return catalog.space.cached(("sizes", self.collection.version), read)

    @lazy
    def _places(self) -> np.ndarray:
        """Of each listed image's picture."""
        assert self.catalog is not None and self.table is not None
        return self.table.frames.places(self.catalog.ids[self.catalog.listed])
