"""Simulated users who tag a collection: with morelike, or with the baseline."""

from dataclasses import dataclass
from uuid import uuid4

import numpy as np

from morelike.bench.loop import User
from morelike.kinds.taggers.tagger import Tagger
from morelike.library import albums
from morelike.library.filters import Filters
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.settings import Changes


@dataclass
class TagUser(User[Tagger]):
    kind = Tagger

    ids: np.ndarray  # (n,), ascending
    truth: np.ndarray  # (tags, n)
    own_settings: Changes

    def settings(self, library: Library, collection_id: int) -> Changes:
        with library.database.write() as db:
            album = albums.create(db, collection_id, f"trial {uuid4()}", self.ids.tolist())
        own = {"batch_size": self.pace.at_once, "filters": Filters(album_id=album.id)}
        return own | self.own_settings

    def answer(self, tagger: Tagger, given: int, most: int) -> int:
        names, asked = np.array([tag.name for tag in tagger.entries]), self._questions(tagger, most)
        labels = (tagger.label(int(self.ids[at]), [*names[self.truth[:, at]]]) for at in asked)
        editing.give(tagger, [*labels])
        return len(asked)

    def _questions(self, tagger: Tagger, most: int) -> np.ndarray:
        return np.searchsorted(self.ids, [image.id for image in tagger.batch()[:most]])

    def refit(self, tagger: Tagger) -> object:
        return tagger.fit.scores

    def measure(self, tagger: Tagger, given: int) -> dict[str, float]:
        """Answered pictures count as right."""
        guessed = self._guessed(tagger)
        hits, found, wanted = (
            each.sum(axis=1) for each in (guessed & self.truth, guessed, self.truth)
        )
        return {
            "F1": float(np.mean(2 * hits / np.maximum(found + wanted, 1))),
            "precision": float(np.mean(hits / np.maximum(found, 1))),
            "recall": float(np.mean(hits / np.maximum(wanted, 1))),
        }

    def _guessed(self, tagger: Tagger) -> np.ndarray:
        names = tagger.fit.names_of(self.ids.tolist())[0]
        return np.array([[tag.name in own for own in names] for tag in tagger.entries])


@dataclass
class BaselineUser(TagUser):
    """Random questions, and for each tag a logistic regression on the centred, unit vectors.

    Its two classes weigh the same, or it would give a rare tag to no picture.
    """

    learner = "logistic regression"

    def prepare(self, tagger: Tagger) -> None:
        catalog = tagger.catalog
        assert catalog is not None
        self._vectors = catalog.space.rows(catalog.rows_of(self.ids)).points.unit
        self._is_open = np.ones(len(self.ids), bool)

    def _questions(self, tagger: Tagger, most: int) -> np.ndarray:
        candidates = np.flatnonzero(self._is_open)
        picks = self.random.choice(candidates, min(most, len(candidates)), replace=False)
        self._is_open[picks] = False
        return picks

    def refit(self, tagger: Tagger) -> None:
        from sklearn.linear_model import LogisticRegression

        known, self._guesses = ~self._is_open, np.zeros_like(self.truth)
        for guesses, truth in zip(self._guesses, self.truth, strict=True):
            if truth[known].any() and not truth[known].all():
                model = LogisticRegression(class_weight="balanced")
                guesses[:] = model.fit(self._vectors[known], truth[known]).predict(self._vectors)
            else:
                guesses[:] = truth[known].any()
            guesses[known] = truth[known]

    def _guessed(self, tagger: Tagger) -> np.ndarray:
        return self._guesses
