"""Simulated users who sort a collection into classes: with morelike, or with one of its peers."""

import warnings
from dataclasses import dataclass

import numpy as np

from morelike.bench.loop import User
from morelike.bench.methods.own_selector import Situation
from morelike.kinds.classifiers.classifier import Classifier
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.settings import Changes

_SURE = 0.9


@dataclass
class ClassUser(User[Classifier]):
    kind = Classifier

    truth: dict[int, str]  # The name of each image's class, by the image's id.
    own_settings: Changes

    def settings(self, library: Library, collection_id: int) -> Changes:
        return {"batch_size": self.pace.at_once} | self.own_settings

    def answer(self, classifier: Classifier, given: int, most: int) -> int:
        asked = self._questions(classifier, most)
        editing.give(classifier, [classifier.label(id, self.truth[id]) for id in asked])
        return len(asked)

    def _questions(self, classifier: Classifier, most: int) -> list[int]:
        return [image.id for image in classifier.batch()[:most]]

    def refit(self, classifier: Classifier) -> object:
        return classifier.fit.guesses

    def measure(self, classifier: Classifier, given: int) -> dict[str, float]:
        found = classifier.fit.assignments([*self.truth])
        right = np.array([each.chosen.name for each in found]) == [*self.truth.values()]
        confidence = np.array([each.confidence for each in found])
        return _measures(right, confidence, np.array([not each.answered for each in found]))


@dataclass
class PeerUser(ClassUser):
    """Logistic regression on the centred vectors, at unit length. Ours only stores the answers."""

    learner = "logistic regression"

    strategy: str | None  # One of scikit-activeml's, or None for random questions.

    def prepare(self, classifier: Classifier) -> None:
        from sklearn.linear_model import LogisticRegression

        catalog = classifier.fit.whole
        assert catalog is not None
        self._vectors = catalog.space.rows(catalog.rows_of([*self.truth])).points.unit
        names, self._classes = np.unique([*self.truth.values()], return_inverse=True)
        self._count, self._model = len(names), LogisticRegression(C=100)
        self._is_open = np.ones(len(self.truth), bool)

    def _questions(self, classifier: Classifier, most: int) -> list[int]:
        answered, candidates = np.flatnonzero(~self._is_open), np.flatnonzero(self._is_open)
        size = min(most, len(candidates))
        if self.strategy is None or size == 0:
            picks = self.random.choice(candidates, size, replace=False)
        else:
            from morelike.bench.methods.activeml import select_for_classes

            known = (self._vectors, np.zeros(len(self.truth)), answered, self._classes[answered])
            situation = Situation(*known, candidates, size, self.random)
            picks = select_for_classes(self.strategy, situation, self._model, self._count)
        self._is_open[picks] = False
        return np.array([*self.truth])[picks].tolist()

    def refit(self, classifier: Classifier) -> None:
        answers = self._classes[~self._is_open]
        seen = np.unique(answers)
        self._guesses = np.full(len(self.truth), seen.max(initial=0))
        self._confidence = np.full(len(self.truth), 1 / self._count)
        if len(seen) > 1:
            with warnings.catch_warnings(action="ignore"):  # It warns of small classes.
                self._model.fit(self._vectors[~self._is_open], answers)
                chances = self._model.predict_proba(self._vectors)
            self._guesses, self._confidence = seen[chances.argmax(axis=1)], chances.max(axis=1)

    def measure(self, classifier: Classifier, given: int) -> dict[str, float]:
        right = (self._guesses == self._classes) | ~self._is_open
        return _measures(right, self._confidence, self._is_open)


def _measures(right: np.ndarray, confidence: np.ndarray, is_open: np.ndarray) -> dict[str, float]:
    """Accuracy is a share of all pictures. The others are of the unanswered ones."""
    sure, count = is_open & (confidence >= _SURE), max(is_open.sum(), 1)
    return {
        "accuracy": float(right.mean()),
        "sure": float(sure.sum() / count),
        "sure and right": float((sure & right).sum() / count),
        "overconfidence": float((confidence - right)[is_open].sum() / count),
    }
