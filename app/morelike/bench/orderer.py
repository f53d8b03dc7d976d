"""A simulated user who orders a collection, through the operations that the pages call."""

import time
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import scipy

from morelike.bench.methods import PEEKING, order_options
from morelike.bench.report import Run
from morelike.bench.searcher import Habits
from morelike.kinds.attributes import questions
from morelike.kinds.attributes.attribute import Attribute, grade
from morelike.kinds.registry import opened, reading
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.listing import View, listed

_FIRST_OF_EACH_CLASS = 4
_IMBALANCE = 0.9
Hint = dict[str, str]  # As the API takes it.


@dataclass(frozen=True)
class Split:
    """DEGAL's protocol: grades on one half, starting from a few of each class. The rest test."""

    classes: list[np.ndarray]  # The training ids of each, shuffled.
    tested: np.ndarray

    @classmethod
    def draw(cls, classes: list[np.ndarray], seed: int) -> "Split":
        shuffled = [np.random.default_rng([seed, len(ids)]).permutation(ids) for ids in classes]
        halves = [np.array_split(ids, 2) for ids in shuffled]
        return cls([half[0] for half in halves], np.concatenate([half[1] for half in halves]))

    @property
    def first(self) -> list[int]:
        return [id for ids in self.classes for id in ids[:_FIRST_OF_EACH_CLASS].tolist()]

    def by_class(self, method: str, seed: int) -> list[int]:
        """The other training ids: each class in turn or, for RandomC, 90% from half of them."""
        random, count = np.random.default_rng(seed), len(self.classes)
        rates = np.ones(count)
        if method == "random-c":
            rates = np.where(random.permutation(count) < count / 2, _IMBALANCE, 1 - _IMBALANCE)
        rests = [ids[_FIRST_OF_EACH_CLASS:] for ids in self.classes]
        turns = [
            (np.arange(len(ids)) + random.random()) / rate
            for ids, rate in zip(rests, rates, strict=True)
        ]
        return np.concatenate(rests)[np.argsort(np.concatenate(turns))].tolist()


@dataclass(frozen=True)
class Orderer:
    collection_id: int
    method: str
    levels: dict[int, float]  # By image id.
    habits: Habits
    seed: int
    hint: Hint | None = None
    split: Split | None = None  # Without one, the user compares pairs.
    degal_settings: dict[str, float] = field(default_factory=dict)

    @property
    def checkpoints(self) -> list[int]:
        first = len(self.split.first) if self.split else 0
        return [first + count for count in self.habits.checkpoints]

    @property
    def learner(self) -> str:
        return order_options(self.method)["learner"]

    def run(self, library: Library) -> Run:
        settings = order_options(self.method, self.degal_settings) | {"name": "bench"}
        settings |= {"hint": self.hint, "batch_size": self.habits.batch_size, "seed": self.seed}
        with reading(library) as snapshot:
            id = editing.create(snapshot, Attribute, self.collection_id, settings).id
        random, figures = np.random.default_rng(self.seed), defaultdict(list)
        given, seconds = 0, 0.0
        for checkpoint in self.checkpoints:
            while given < checkpoint:
                began, most = time.perf_counter(), min(self.habits.at_once, checkpoint - given)
                with opened(library, Attribute, id) as attribute:
                    if self.split:
                        answers = self._grades(attribute, self.split, given, most)
                    else:
                        answers = self._comparisons(attribute, random.random(most))
                    editing.give(attribute, answers)
                if given >= self.checkpoints[0]:  # The first grades are given, and not asked for.
                    seconds += time.perf_counter() - began
                given += len(answers) or checkpoint - given
            with opened(library, Attribute, id) as attribute:
                order, began = attribute.fit, time.perf_counter()
            order.ranker()  # Timed, for the next question will find this fit in the cache.
            seconds += time.perf_counter() - began
            results = listed(order.only(self.split.tested) if self.split else order, View())
            levels = np.array([self.levels[image_id] for image_id in results.ids])
            figures["accuracy"].append(accuracy(levels, np.array(results.scores)))
            figures["ms"].append(1000 * seconds / max(given - self.checkpoints[0], 1))
        with opened(library, Attribute, id) as attribute:
            editing.remove(attribute)
        return dict(figures)

    def _comparisons(self, attribute: Attribute, chances: np.ndarray) -> list[Answer]:
        answers = []
        for (left, right), chance in zip(questions.pairs(attribute.fit), chances, strict=False):
            sign = int(np.sign(self.levels[left.id] - self.levels[right.id]))
            is_wrong = chance < self.habits.wrong
            answers.append(Answer(left.id, right.id, -sign or 1 if is_wrong else sign))
        return answers

    def _grades(self, attribute: Attribute, split: Split, given: int, most: int) -> list[Answer]:
        attribute.fit = attribute.fit.only(np.concatenate(split.classes))  # The training half.
        if given == 0:
            ids = split.first
        elif (name := self.method.rpartition("/")[2]) in PEEKING:
            ids = split.by_class(name, self.seed)[given - len(split.first) :][:most]
        else:
            ids = [image.id for image in questions.to_grade(attribute.fit)][:most]
        ladder = np.unique(list(self.levels.values()))
        return [grade(id, 1 + int(ladder.searchsorted(self.levels[id]))) for id in ids]


def accuracy(levels: np.ndarray, scores: np.ndarray) -> float:
    """The share of pairs of different levels that the scores order rightly. A tie counts half."""

    def untied(values: np.ndarray) -> float:
        counts = np.unique(values, return_counts=True)[1].astype(float)
        return (len(values) ** 2 - np.square(counts).sum()) / 2

    if not untied(scores) or not untied(levels):
        return 0.5

    # Kendall's τ-b is (right − wrong) / √(untied levels · untied scores), in n log n time.
    lead = scipy.stats.kendalltau(levels, scores).statistic * np.sqrt(
        untied(scores) / untied(levels)
    )
    return float(1 + lead) / 2
