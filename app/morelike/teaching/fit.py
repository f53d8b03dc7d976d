"""What follows from a subject's answers: a score for each picture, and a ranking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from morelike.lazy import lazy
from morelike.library import images
from morelike.library.stacks import exposures
from morelike.library.stacks.stacks import Stacks
from morelike.library.tables import Collection, Image
from morelike.library.vectors.catalog import Catalog, Ids
from morelike.library.vectors.working_set import narrow
from morelike.selection.snapshot import Snapshot
from morelike.teaching.ranking import OPEN, Ranking


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Nothing here writes. The fitted models are cached in the catalog's space, by their input."""

    snapshot: Snapshot
    collection: Collection
    whole: Catalog | None  # With any filters applied. None while there are no pictures.
    exact: bool = False  # Every row is scored, however many there are.
    folds: bool = False  # Near-duplicates share a tile.
    cutoff: int | None = None  # The user's own count of matches.
    sorter: "Fit | None" = None  # Its scores put the best results in order.
    descending: bool = True

    @property
    def scores(self) -> np.ndarray:
        """One for each row of the catalog."""
        raise NotImplementedError

    @property
    def needed_ids(self) -> list[int]:
        """The images that the model learns from. A working set must hold them."""
        raise NotImplementedError

    @property
    def wanted_ids(self) -> list[int]:
        """The images whose surroundings a working set should hold as well."""
        return []

    @property
    def exists(self) -> bool:
        """Whether anything puts one picture above another yet."""
        return self.catalog is not None

    @lazy
    def groups(self) -> np.ndarray:
        """For each listed image, the group of ranking.py that the answers put it in."""
        return np.full(len(self.listed_rows), OPEN, np.int8)

    @lazy
    def ranking(self) -> Ranking:
        """The groups in turn, each by score. A RAW file follows its JPEG, and shares its tile."""
        assert self.catalog is not None
        ranking = Ranking(self.groups, self.scores[self.listed_rows], [self.follows], None)
        tiles = exposures.tiles_in(self.catalog)
        return ranking if tiles is None else ranking.grouped(tiles)

    @lazy
    def follows(self) -> np.ndarray:
        """For each listed image, whether another file of its exposure is shown for it."""
        assert self.catalog is not None
        return exposures.follows(self.catalog)[self.catalog.listed]

    @property
    def stacks(self) -> Stacks:
        return self.snapshot.stacks(self.collection)

    def label_of(self, image_id: int) -> str | None:
        return None

    @lazy
    def catalog(self) -> Catalog | None:
        """The pictures that are scored: all of them or, in a large collection, a working set."""
        if self.whole is None or self.exact:
            return self.whole
        return narrow(self.whole, self.needed_ids, self.wanted_ids, lambda c: self.on(c).scores)

    @property
    def is_exact(self) -> bool:
        return self.catalog is None or self.catalog.weights is None

    def on(self, catalog: Catalog | None) -> Self:
        return replace(self, whole=catalog, exact=True)

    def exactly(self) -> Self:
        return self if self.is_exact else self.on(self.whole)

    def only(self, ids: Ids) -> Self:
        return replace(self, whole=self.whole and self.whole.only(ids))

    @lazy
    def listed_rows(self) -> np.ndarray:
        assert self.catalog is not None
        return self.catalog.rows[self.catalog.listed]

    def ids_at(self, indices: np.ndarray) -> np.ndarray:
        """The image ids for indices of the ranking."""
        assert self.catalog is not None
        return self.catalog.ids[self.catalog.listed[indices]]

    def images(self, ids: Sequence[int]) -> list[Image]:
        return images.with_ids(self.snapshot.db, self.collection.id, ids)
