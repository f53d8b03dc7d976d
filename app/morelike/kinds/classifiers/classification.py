"""The fit of a classifier: each picture's class and confidence, and the next questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from morelike.kinds.classifiers.schemas import Class
from morelike.lazy import lazy
from morelike.learning.classes import one_against_rest
from morelike.learning.classes.labels import Guesses, Labels, Round
from morelike.learning.classes.methods import SELECTORS
from morelike.learning.geometry.space import Space
from morelike.learning.geometry.subset import SMALL_SHARE, SubsetSpace
from morelike.library.stacks import identical
from morelike.library.stacks.identical import UNANSWERED
from morelike.library.tables import Image
from morelike.library.vectors.catalog import NO_ROW, Ids
from morelike.teaching.fit import Fit
from morelike.teaching.ranking import OPEN, RELEVANT
from morelike.teaching.settings import Options


@dataclass(frozen=True)
class Assignment:
    """Where one picture has been put."""

    chosen: Class
    confidence: float  # 1 for an answered picture.
    answered: bool
    runner_up: Class  # The likeliest of the other classes.


@dataclass(frozen=True)
class Tally:
    chosen: Class
    pictures: int
    files: int
    answered: int


@dataclass(frozen=True)
class Confusion:
    classes: tuple[Class, Class]
    pictures: int  # How many are expected to be in the one, and to belong in the other.


@dataclass(frozen=True)
class Contradiction:
    image_id: int
    given: Class
    likeliest: Class  # The class that the other answers would give it.
    discord: float


@dataclass(frozen=True, kw_only=True)
class Classification(Fit):
    """Its scores are confidences, so its list has the answered pictures, and then the surest."""

    exact: bool = True
    classes: Sequence[Class]  # The last is "none of these".
    words: np.ndarray | None
    verdicts: dict[int, int | None]  # By image id: the id of its class, or None if it was skipped.
    scope: np.ndarray | None = None  # The positions that need a guess. By default, the listed ones.

    @lazy
    def scores(self) -> np.ndarray:
        scores = self.guesses.confidence.astype(float)
        scores[self.labels.rows] = 1
        return scores

    @property
    def needed_ids(self) -> list[int]:
        return list(self.verdicts)

    @property
    def exists(self) -> bool:
        return self.catalog is not None and (self.words is not None or len(self.labels.rows) > 0)

    @lazy
    def groups(self) -> np.ndarray:
        assert self.catalog is not None
        is_answered = self._answered[self.catalog.listed] != UNANSWERED
        return np.where(is_answered, RELEVANT, OPEN).astype(np.int8)

    def label_of(self, image_id: int) -> str:
        return self.assignments([image_id])[0].chosen.name

    def assignments(self, ids: Sequence[int]) -> list[Assignment]:
        """Of images that have a vector, whether they are listed or not."""
        assert self.catalog is not None
        at = self.catalog.positions(ids)
        if self._scored_rows is not None and not np.isin(at, self._scope).all():
            return replace(self, scope=np.union1d(self._scope, at)).assignments(ids)
        rows, chosen, guesses = self.catalog.rows[at], self._chosen[at], self.guesses
        others = np.where(guesses.best[rows] == chosen, guesses.second[rows], guesses.best[rows])
        columns = (chosen, self.scores[rows], self._answered[at] != UNANSWERED, others)
        return [
            Assignment(self.classes[index], confidence, answered, self.classes[other])
            for index, confidence, answered, other in zip(
                *(column.tolist() for column in columns), strict=True
            )
        ]

    def only(self, ids: Ids) -> Self:
        """It keeps the scope, and so finds the same guesses in the cache."""
        return replace(super().only(ids), scope=self._scope) if self.catalog else self

    def part(self, *class_ids: int, answered: bool = False, confidence: float = 0) -> Self:
        """With only the pictures of those classes, the answered ones, or those at least so sure."""
        if (catalog := self.catalog) is None:
            return self
        kept = self.scores[catalog.rows] >= confidence
        if class_ids:
            kept &= np.isin(self._chosen, [self._indices[id] for id in class_ids])
        if answered:
            kept &= self._answered != UNANSWERED
        return self if kept.all() else self.only(catalog.ids[kept])

    def tallies(self) -> list[Tally]:
        """One for each class."""
        if self.catalog is None or not self.exists:
            return [Tally(each, 0, 0, 0) for each in self.classes]
        chosen, size = self._chosen[self.catalog.listed], len(self.classes)
        counted = (chosen[~self.follows], chosen, chosen[~self.follows & (self.groups < OPEN)])
        return [*map(Tally, self.classes, *(np.bincount(c, None, size).tolist() for c in counted))]

    def confusions(self, most: int) -> list[Confusion]:
        """The pairs of classes between which the most pictures are in doubt."""
        if self.catalog is None or not self.exists:
            return []
        rows, size = self.listed_rows[(self.groups == OPEN) & ~self.follows], len(self.classes)
        low, high = np.sort([self.guesses.best[rows], self.guesses.second[rows]], axis=0)
        doubt = np.bincount(low * size + high, 1 - self.scores[rows], 1).round().astype(int)
        return [
            Confusion((self.classes[pair // size], self.classes[pair % size]), int(doubt[pair]))
            for pair in np.argsort(-doubt, kind="stable")[:most].tolist()
            if doubt[pair] > 0
        ]

    def at_odds(self) -> list[Contradiction]:
        """The listed, answered pictures that the other answers contradict, the worst first."""
        if self.catalog is None or len(self.labels.rows) == 0:
            return []
        labels, ids = self.labels, self._taught[0]
        bursts = self.stacks.bursts(ids)
        check = self.catalog.space.cached(
            ("cross-check", labels.key, hash(bursts.tobytes())),
            lambda: one_against_rest.cross_check(self._space, labels, bursts),
        )
        is_shown = np.isin(ids, self.ids_at(np.flatnonzero(~self.follows)))
        is_shown &= check.likeliest != labels.classes
        worst = np.argsort(-check.discord, kind="stable")
        at = worst[is_shown[worst]]
        given, likeliest = (
            [self.classes[i] for i in c[at]] for c in (labels.classes, check.likeliest)
        )
        return [*map(Contradiction, ids[at].tolist(), given, likeliest, check.discord[at].tolist())]

    def batch(self, options: Options, unasked: Sequence[int]) -> list[Image]:
        if (catalog := self.catalog) is None:
            return []
        if len(candidates := catalog.rows_without([*self.verdicts, *unasked])) == 0:
            return []
        round = Round(
            self._space, self.labels, self.guesses, candidates, options.batch_size, options.seed
        )
        return self.images(catalog.images_of(SELECTORS[options.selector](round)))

    @lazy
    def guesses(self) -> Guesses:
        """They mean nothing at the rows of images that are outside the scope."""
        assert self.catalog is not None
        labels, rows = self.labels, self._scored_rows
        key = ("guesses", labels.key, None if rows is None else hash(rows.tobytes()))
        return self.catalog.space.cached(key, lambda: one_against_rest.learn(self._space, labels))

    @lazy
    def labels(self) -> Labels:
        assert self.catalog is not None
        ids, indices = self._taught
        return Labels(len(self.classes) - 1, self.words, self.catalog.rows_of(ids), indices)

    @property
    def _scope(self) -> np.ndarray:
        assert self.catalog is not None
        return self.catalog.listed if self.scope is None else self.scope

    @lazy
    def _scored_rows(self) -> np.ndarray | None:
        """None stands for all of them."""
        assert self.catalog is not None
        if len(self._scope) >= SMALL_SHARE * len(self.catalog.ids):
            return None
        return np.union1d(self.catalog.rows[self._scope], self.labels.rows)

    @lazy
    def _space(self) -> Space:
        assert self.catalog is not None
        whole, rows = self.catalog.space, self._scored_rows
        return whole if rows is None else SubsetSpace(whole, rows)

    @lazy
    def _taught(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the images whose own answer holds, and the index of each one's class."""
        assert self.catalog is not None
        ids, indices, holders = self._given
        positions = self.catalog.positions(ids)
        holds = (positions != NO_ROW) & (holders[positions] == np.arange(len(ids)))
        return ids[holds], indices[holds]

    @lazy
    def _given(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The answered ids, their classes' indices, and whose answer holds for each image."""
        assert self.catalog is not None
        real = [(id, self._indices[c]) for id, c in self.verdicts.items() if c is not None]
        ids, indices = np.array(real, int).reshape(-1, 2).T
        return ids, indices, identical.whose_answer(self.catalog, ids)

    @lazy
    def _indices(self) -> dict[int, int]:
        return {each.id: index for index, each in enumerate(self.classes)}

    @lazy
    def _answered(self) -> np.ndarray:
        """For each image, the index of the class that it or an identical copy was given, if any."""
        _, indices, holders = self._given
        return np.append(indices, UNANSWERED)[holders]

    @lazy
    def _chosen(self) -> np.ndarray:
        """For each image, its class's index."""
        assert self.catalog is not None
        guessed = self.guesses.best[self.catalog.rows]
        return np.where(self._answered == UNANSWERED, guessed, self._answered)
