"""Simulated users who sort a collection into classes: with morelike, or with one of its peers."""

import time
import warnings
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from morelike.bench.report import Run
from morelike.bench.searcher import Habits
from morelike.bench.situation import Situation
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.registry import opened, reading
from morelike.library.library import Library
from morelike.library.tables import Collection
from morelike.teaching import editing
from morelike.teaching.settings import Changes

SURE = 0.9


@dataclass(frozen=True)
class Sorter:
    """It works through the operations that the pages call."""

    collection_id: int
    truth: dict[int, str]  # The name of each image's class, by the image's id.
    settings: Changes
    habits: Habits
    seed: int
    learner: str = "auto"

    @property
    def checkpoints(self) -> list[int]:
        return self.habits.checkpoints

    def run(self, library: Library) -> Run:
        settings = {"name": "bench", "batch_size": self.habits.at_once, "seed": self.seed}
        with reading(library) as snapshot:
            id = editing.create(
                snapshot, Classifier, self.collection_id, settings | self.settings
            ).id
        figures, given, seconds = defaultdict(list), 0, 0.0
        for checkpoint in self.checkpoints:
            began = time.perf_counter()
            while given < checkpoint:
                with opened(library, Classifier, id) as classifier:
                    asked = [image.id for image in classifier.batch()[: checkpoint - given]]
                    editing.give(classifier, [classifier.label(i, self.truth[i]) for i in asked])
                given += len(asked) or checkpoint - given
            with opened(library, Classifier, id) as classifier:
                _ = classifier.fit.guesses  # Timed, for the next batch will find them in the cache.
                seconds += (time.perf_counter() - began) * (given > 0)
                found = classifier.fit.assignments(list(self.truth))
            right = np.array([each.chosen.name for each in found]) == [*self.truth.values()]
            confidence = np.array([each.confidence for each in found])
            is_open = np.array([not each.answered for each in found])
            for measure, value in _measures(right, confidence, is_open).items():
                figures[measure].append(value)
            figures["ms"].append(1000 * seconds / max(given, 1))
        with opened(library, Classifier, id) as classifier:
            editing.remove(classifier)
        return dict(figures)


@dataclass(frozen=True)
class PeerSorter:
    """Logistic regression on the centred vectors, at unit length."""

    collection_id: int
    truth: dict[int, str]
    strategy: str | None  # One of scikit-activeml's, or None for random questions.
    habits: Habits
    seed: int
    learner: str = "logistic regression"

    @property
    def checkpoints(self) -> list[int]:
        return self.habits.checkpoints

    def run(self, library: Library) -> Run:
        from sklearn.linear_model import LogisticRegression

        with library.database.read() as db:
            catalog = library.catalog(db, db.get_one(Collection, self.collection_id))
        assert catalog is not None
        vectors = catalog.space.rows(catalog.rows_of(list(self.truth))).points.unit
        names, truth = np.unique([*self.truth.values()], return_inverse=True)
        model, random = LogisticRegression(C=100), np.random.default_rng(self.seed)
        figures, is_open = defaultdict(list), np.ones(len(truth), bool)
        for checkpoint in self.checkpoints:
            while (left := min(checkpoint, len(truth)) - int((~is_open).sum())) > 0:
                answered, candidates = np.flatnonzero(~is_open), np.flatnonzero(is_open)
                size = min(left, self.habits.at_once)
                if self.strategy is None:
                    picks = random.choice(candidates, size, replace=False)
                else:
                    from morelike.bench.activeml import select_for_classes

                    known = (vectors, np.zeros(len(truth)), answered, truth[answered])
                    situation = Situation(*known, candidates, size, random)
                    picks = select_for_classes(self.strategy, situation, model, len(names))
                is_open[picks] = False
            seen = np.unique(truth[~is_open])
            guesses = np.full(len(truth), seen.max(initial=0))
            confidence = np.full(len(truth), 1 / len(names))
            if len(seen) > 1:
                with warnings.catch_warnings(action="ignore"):  # It warns of small classes.
                    chances = model.fit(vectors[~is_open], truth[~is_open]).predict_proba(vectors)
                guesses, confidence = seen[chances.argmax(axis=1)], chances.max(axis=1)
            right = (guesses == truth) | ~is_open
            for measure, value in _measures(right, confidence, is_open).items():
                figures[measure].append(value)
        return dict(figures)


def _measures(right: np.ndarray, confidence: np.ndarray, is_open: np.ndarray) -> dict[str, float]:
    """Accuracy is a share of all pictures. The others are of the unanswered ones."""
    sure, count = is_open & (confidence >= SURE), max(is_open.sum(), 1)
    return {
        "accuracy": float(right.mean()),
        "sure": float(sure.sum() / count),
        "sure and right": float((sure & right).sum() / count),
        "overconfidence": float((confidence - right)[is_open].sum() / count),
    }
