"""Pools the votes on a tagger's pictures, and has the learner give each tag's chances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morelike.kinds.taggers import values
from morelike.kinds.taggers.schemas import Tag
from morelike.lazy import lazy
from morelike.learning.geometry.space import Space, likeness_to_words
from morelike.learning.geometry.subset import SMALL_SHARE, SubsetSpace
from morelike.learning.tags import chances, evidence
from morelike.learning.tags.chances import Guesses, Said
from morelike.library.regions import Regions
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import NO_ROW, Catalog, Ids
from morelike.selection.snapshot import Snapshot
from morelike.teaching.answers import Answer

_OWNERS_WEIGHT = 1e6  # The owner's word on a tag counts for more than all the votes on it.


@dataclass(frozen=True)
class TagModel:
    """A *place* is a column of the guesses. Identical files, and a RAW and its JPEG, share one."""

    snapshot: Snapshot
    collection: Collection
    catalog: Catalog
    tags: Sequence[Tag]
    words: np.ndarray | None  # (k, d)
    answers: Sequence[Answer]

    @lazy
    def guesses(self) -> Guesses:
        fixed, words = [tag.fixed_threshold for tag in self.tags], self.words
        key = (
            *("tags", self.said.key, *fixed, hash(self.rows.tobytes())),
            None if words is None else (hash(words.tobytes()), self._regions and self._regions.key),
        )

        def learn() -> Guesses:
            of_words = None if words is None else [*map(self._evidence, words)]
            return chances.learn(self.space, self.rows, of_words, self.said, fixed)

        return self.catalog.space.cached(key, learn)

    @lazy
    def rows(self) -> np.ndarray:
        """The row of each place: those of the listed pictures, and of the answered ones."""
        is_scored = np.zeros(len(self.catalog.space), bool)
        is_scored[self._shown_rows[self.catalog.listed]] = is_scored[self.said.rows] = True
        return np.flatnonzero(is_scored)

    @lazy
    def places(self) -> np.ndarray:
        """For each image of the catalog. It means nothing for one that is not scored."""
        of_row = np.zeros(len(self.catalog.space), int)
        of_row[self.rows] = np.arange(len(self.rows))
        return of_row[self._shown_rows]

    def places_of(self, ids: Ids) -> np.ndarray:
        return self.places[self.catalog.positions(ids)]

    @lazy
    def answered_places(self) -> np.ndarray:
        """For each column of the votes."""
        return np.searchsorted(self.rows, self.said.rows)

    @lazy
    def is_answered(self) -> np.ndarray:
        """For each place, whether none of its tags is open."""
        return self._mask(np.all(self.said.votes, axis=0))

    @lazy
    def is_skipped(self) -> np.ndarray:
        return self._mask(self._pooled[1])

    def votes_on(self, tag: Tag) -> np.ndarray:
        """For each place: 1, −1, or 0 if the tag is open."""
        votes = np.zeros(len(self.rows), np.int8)
        votes[self.answered_places] = self.said.votes[self.index_of(tag)]
        return votes

    def index_of(self, tag: Tag) -> int:
        return self._indices[tag.id]

    @property
    def said(self) -> Said:
        return self._pooled[0]

    @lazy
    def space(self) -> Space:
        whole = self.catalog.space
        is_small = len(self.rows) < SMALL_SHARE * len(whole)
        return SubsetSpace(whole, self.rows) if is_small else whole

    @lazy
    def _pooled(self) -> tuple[Said, np.ndarray]:
        """The owner's word on each tag, or else the most votes, of which the latest breaks a tie.

        With it comes whether each picture has been skipped.
        """
        positions = self.catalog.positions([answer.left_id for answer in self.answers])
        latest: dict[tuple[int, str | None], int] = {}
        rows = self._shown_rows[positions].tolist()
        for answer, row, position in zip(self.answers, rows, positions.tolist(), strict=True):
            if position != NO_ROW:
                value = values.REST_SKIPPED if answer.value is None else answer.value
                earlier = latest.pop(key := (row, answer.annotator), None)
                latest[key] = value if earlier is None else values.overlaid(earlier, value)
        columns = {row: at for at, row in enumerate(dict.fromkeys(row for row, _ in latest))}
        which = np.array([columns[row] for row, _ in latest], int)
        votes = values.votes_of([*latest.values()], self.tags)
        if len(columns) < len(latest):
            weights = np.where([name is None for _, name in latest], _OWNERS_WEIGHT, 1)
            weights += np.arange(len(latest)) / len(latest) / np.bincount(which).max()
            votes = np.sign([np.bincount(which, own * weights) for own in votes]).astype(np.int8)
        skips = [value & values.REST_SKIPPED for value in latest.values()]
        return Said(np.array([*columns], int), votes), np.bincount(which, skips) > 0

    @lazy
    def _shown_rows(self) -> np.ndarray:
        """For each image, its row or that of the JPEG that is shown for it."""
        catalog = self.catalog
        rows, raws = catalog.rows.copy(), np.flatnonzero(catalog.companion_of)
        jpegs = catalog.rows_of(catalog.companion_of[raws])
        rows[raws[jpegs != NO_ROW]] = jpegs[jpegs != NO_ROW]
        return rows

    def _mask(self, of_votes: np.ndarray) -> np.ndarray:
        mask = np.zeros(len(self.rows), bool)
        mask[self.answered_places[of_votes]] = True
        return mask

    def _evidence(self, vector: np.ndarray) -> np.ndarray:
        space, regions = self.catalog.space, self._regions

        def compute() -> np.ndarray:
            if regions is None:
                return evidence.of_words(space, space.each_row(likeness_to_words(space, vector)))
            return evidence.of_words(space, regions.likeness(self.catalog, vector))

        return space.cached(("tag", vector.tobytes(), regions and regions.key), compute)

    @lazy
    def _regions(self) -> Regions | None:
        return Regions.of(self.snapshot.library, self.collection, self.catalog)

    @lazy
    def _indices(self) -> dict[int, int]:
        return {tag.id: index for index, tag in enumerate(self.tags)}
