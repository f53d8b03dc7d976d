"""The fit of a tagger: each picture's tags, each tag's pictures, and the next questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from morelike.kinds.taggers.model import TagModel
from morelike.kinds.taggers.schemas import Tag
from morelike.lazy import lazy
from morelike.learning.geometry.sorting import first
from morelike.learning.tags.methods import SELECTORS, Round
from morelike.library.tables import Image
from morelike.teaching.fit import Fit
from morelike.teaching.ranking import OPEN, RELEVANT
from morelike.teaching.settings import Options


@dataclass(frozen=True)
class Guess:
    """Of one tag on one picture."""

    tag: Tag
    has: bool
    chance: float

    @property
    def answered(self) -> bool:
        return self.chance in (0, 1)


@dataclass(frozen=True)
class Tally:
    tag: Tag
    threshold: float | None = None
    pictures: int = 0
    confirmed: int = 0
    refused: int = 0


@dataclass(frozen=True, kw_only=True)
class Tagging(Fit):
    """Its list has the answered pictures, and then the surest."""

    exact: bool = True
    model: TagModel | None  # It keeps all the pictures when the list is narrowed.
    about: Tag | None = None  # Then only this tag decides what is answered, and how sure.
    by_doubt: bool = False  # Those nearest to its threshold come first, on either side.

    @lazy
    def scores(self) -> np.ndarray:
        catalog, model = self._model.catalog, self._model
        if self.about is None:
            own = 1 - model.guesses.mistakes / len(model.tags)
        else:
            own, threshold = self._chances(self.about)
            own = -abs(own - threshold) if self.by_doubt else own
        scores = np.zeros(len(catalog.space))
        scores[catalog.rows[catalog.listed]] = own[model.places[catalog.listed]]
        return scores

    @property
    def needed_ids(self) -> list[int]:
        return [answer.left_id for answer in self._model.answers]

    @lazy
    def groups(self) -> np.ndarray:
        model = self._model
        is_answered = model.is_answered if self.about is None else model.votes_on(self.about) != 0
        return np.where(is_answered[self._places], RELEVANT, OPEN).astype(np.int8)

    def guesses_of(self, ids: Sequence[int], tags: Sequence[Tag] = ()) -> list[list[Guess]]:
        """For each of these listed images, one for each tag. By default, for all tags."""
        if not ids:
            return []
        model = self._model
        tags = tags or model.tags
        indices, guesses = np.array([*map(model.index_of, tags)]), model.guesses
        chances = guesses.chances[np.ix_(indices, model.places_of(ids))].T
        has = chances >= guesses.thresholds[indices]
        return [
            [*map(Guess, tags, *own)] for own in zip(has.tolist(), chances.tolist(), strict=True)
        ]

    def names_of(self, ids: Sequence[int]) -> tuple[list[list[str]], list[bool]]:
        """The tags that each has, and whether all have been answered. It is quick for many."""
        if not ids:
            return [], []
        is_answered = self._model.is_answered[self._model.places_of(ids)]
        return self._names(ids, self._has), is_answered.tolist()

    def refused_by(self, ids: Sequence[int]) -> list[list[str]]:
        """The tags that each has been answered not to have."""
        return self._names(ids, lambda tag: self._model.votes_on(tag) < 0) if ids else []

    def _names(self, ids: Sequence[int], applies: Callable[[Tag], np.ndarray]) -> list[list[str]]:
        places, names = self._model.places_of(ids), [list[str]() for _ in ids]
        for tag in self._model.tags:
            for at in np.flatnonzero(applies(tag)[places]).tolist():
                names[at].append(tag.name)
        return names

    def part(self, *tags: Tag, answered: bool = False) -> Self:
        """With only the pictures that have any of those tags, or only the answered ones."""
        if (catalog := self.catalog) is None:
            return self
        some = replace(self, about=tags[0] if len(tags) == 1 else None)
        kept = some.groups != OPEN if answered else np.ones(len(catalog.listed), bool)
        if tags:
            kept &= np.any([self._has(tag)[self._places] for tag in tags], axis=0)
        return some if kept.all() else some.only(catalog.ids[catalog.listed[kept]])

    def doubts_about(self, tag: Tag) -> Self:
        """All pictures, with or without the tag. Of the open ones, the least sure come first."""
        return replace(self, about=tag, by_doubt=True)

    def tallies(self, tags: Sequence[Tag]) -> list[Tally]:
        if self.catalog is None:
            return [*map(Tally, tags)]
        model = self._model
        counts = np.bincount(self._places[~self.follows], minlength=len(model.rows))
        uneven, answered = np.flatnonzero(counts != 1), counts[model.answered_places]

        def tally(tag: Tag) -> Tally:
            has, votes = self._has(tag), model.said.votes[model.index_of(tag)]
            pictures = np.count_nonzero(has) + (counts[uneven] - 1) @ has[uneven]
            sizes = (pictures, answered @ (votes > 0), answered @ (votes < 0))
            return Tally(tag, float(self._chances(tag)[1]), *map(int, sizes))

        return [*map(tally, tags)]

    def open_ids(self, tag: Tag, *, has: bool) -> tuple[np.ndarray, np.ndarray]:
        """The pictures that are only guessed to have the tag, or to lack it, and their chances.

        Of identical pictures there is one.
        """
        places, ids = self._askable
        chances, threshold = self._chances(tag)
        chances = chances[places]
        kept = (chances > 0) & (chances < 1) & ((chances >= threshold) == has)
        return ids[kept], chances[kept]

    def ends(self, tag: Tag, count: int) -> tuple[list[int], list[int]]:
        """The ids of its surest pictures, which are the confirmed ones, and of its least sure."""
        places, ids = self._shown
        chances, threshold = self._chances(tag)
        kept = np.flatnonzero((chances >= threshold)[places])
        ids, chances = ids[kept], chances[places[kept]]
        surest, last = first([-chances], count), first([chances], count)
        last = last[(chances[last] < 1) & ~np.isin(last, surest)]
        return ids[surest].tolist(), ids[last].tolist()

    def batch(self, options: Options, unasked: Sequence[int]) -> list[Image]:
        if self.catalog is None or len(self.catalog.listed) == 0:
            return []
        model, (places, ids) = self._model, self._askable
        is_open = ~model.is_answered
        is_open[model.places_of(self.still_open(unasked))] = False
        places, ids = places[kept := is_open[places]], ids[kept]
        if len(places) == 0:
            return []
        rows, size = model.rows[places], min(options.batch_size, len(places))
        random = np.random.default_rng([options.seed, len(model.said.rows)])
        round = Round(self.catalog.space, rows, model.guesses.doubt[places], size, random)
        return self.images(ids[np.searchsorted(rows, SELECTORS[options.selector](round))].tolist())

    def still_open(self, ids: Sequence[int], tag: Tag | None = None) -> list[int]:
        """Those that may be asked about: on that tag, or else on any."""
        if self.catalog is None or len(self.catalog.listed) == 0:
            return []
        model, catalog = self._model, self.catalog
        is_done = model.is_answered if tag is None else model.votes_on(tag) != 0
        is_open = (
            catalog.mask_of(ids) & catalog.present & ~(is_done | model.is_skipped)[model.places]
        )
        wanted = set(catalog.ids[is_open].tolist())
        return [id for id in ids if id in wanted]

    @property
    def _model(self) -> TagModel:
        assert self.model is not None
        return self.model

    @lazy
    def _places(self) -> np.ndarray:
        """For each listed image."""
        assert self.catalog is not None
        return self._model.places[self.catalog.listed]

    @lazy
    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        """The listed places in ascending order, and the oldest image that is shown for each."""
        oldest, indices = np.zeros(len(self._model.rows), int), np.flatnonzero(~self.follows)[::-1]
        oldest[self._places[indices]] = self.ids_at(indices)
        return np.flatnonzero(oldest), oldest[oldest > 0]

    @lazy
    def _askable(self) -> tuple[np.ndarray, np.ndarray]:
        places, ids = self._shown
        return places[kept := ~self._model.is_skipped[places]], ids[kept]

    def _chances(self, tag: Tag) -> tuple[np.ndarray, np.float32]:
        """For each place, with the tag's threshold."""
        guesses, index = self._model.guesses, self._model.index_of(tag)
        return guesses.chances[index], guesses.thresholds[index]

    def _has(self, tag: Tag) -> np.ndarray:
        chances, threshold = self._chances(tag)
        return chances >= threshold
