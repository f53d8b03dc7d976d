"""A simulated user who orders a collection, through the operations that the pages call."""

import time
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from morelike.bench.methods import PEEKING, order_options
from morelike.bench.report import Run
from morelike.bench.searcher import Habits
from morelike.index.library import Library
from morelike.storage.database import Transaction
from morelike.teaching.attributes import answers, operations
from morelike.teaching.attributes.order import open_order
from morelike.teaching.attributes.questions import questions_about
from morelike.teaching.attributes.tables import Attribute, Side

_FIRST_OF_EACH_CLASS = 4
_IMBALANCE = 0.9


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

    # With these two, it is an attribute's origin, as a session would be.
    def adopt(self, db: Transaction, attribute: Attribute) -> None:
        pass

    def best_results(self, session_id: int) -> list[int]:
        return np.concatenate(self.classes).tolist()


@dataclass(frozen=True)
class Orderer:
    collection_id: int
    method: str
    levels: dict[int, float]  # By image id.
    habits: Habits
    seed: int
    hint: operations.Hint | None = None
    split: Split | None = None  # Without one, the user compares pairs.
    degal_settings: dict[str, float] = field(default_factory=dict)

    @property
    def checkpoints(self) -> list[int]:
        first = len(self.split.first) if self.split else 0
        return [first + count for count in self.habits.checkpoints]

    @property
    def learner(self) -> str:
        return str(order_options(self.method, {}).learner)

    def run(self, library: Library) -> Run:
        options = order_options(self.method, self.degal_settings)
        options = replace(options, name="bench", batch_size=self.habits.batch_size, seed=self.seed)
        origin = None if self.split is None else (1, self.split)
        id = operations.create(library, self.collection_id, options, self.hint, origin).id
        random, figures = np.random.default_rng(self.seed), defaultdict(list)
        given, seconds = self._grade(library, id, self.split.first) if self.split else 0, 0.0
        for checkpoint in self.checkpoints:
            while given < checkpoint:
                began, most = time.perf_counter(), min(self.habits.at_once, checkpoint - given)
                if self.split:
                    done = self._grade(library, id, self._to_grade(library, id, given)[:most])
                else:
                    done = self._compare(library, id, random.random(most) < self.habits.wrong)
                given += done or checkpoint - given
                seconds += time.perf_counter() - began
            order, began = open_order(library, id), time.perf_counter()
            order.ranker()  # Timed, for the next question will find this fit in the cache.
            seconds += time.perf_counter() - began
            ids, scores = (order.only(self.split.tested) if self.split else order).ranking()
            figures["accuracy"].append(accuracy(np.array([self.levels[i] for i in ids]), scores))
            figures["ms"].append(1000 * seconds / max(given - self.checkpoints[0], 1))
        operations.remove(library, id)
        return dict(figures)

    def _compare(self, library: Library, id: int, slips: np.ndarray) -> int:
        sides: dict[float, Side] = {1: "left", -1: "right", 0: "same"}
        given = []
        pairs = questions_about(open_order(library, id), None).pairs()
        for (left, right), slip in zip(pairs, slips, strict=False):
            sign = np.sign(self.levels[left.id] - self.levels[right.id])
            given.append(answers.Comparison(left.id, right.id, sides[-sign or 1 if slip else sign]))
        answers.compare(library, id, given)
        return len(given)

    def _to_grade(self, library: Library, id: int, given: int) -> list[int]:
        assert self.split is not None
        if (name := self.method.rpartition("/")[2]) in PEEKING:
            return self.split.by_class(name, self.seed)[given - len(self.split.first) :]
        return [i.id for i in questions_about(open_order(library, id), self.split).to_grade()]

    def _grade(self, library: Library, id: int, image_ids: list[int]) -> int:
        ladder = np.unique(list(self.levels.values()))
        grades = [answers.Grade(i, 1 + int(ladder.searchsorted(self.levels[i]))) for i in image_ids]
        answers.give_grades(library, id, grades, self.split)
        return len(grades)


def accuracy(levels: np.ndarray, scores: np.ndarray) -> float:
    """The share of pairs of different levels that the scores order rightly. A tie counts half."""

    def untied(values: np.ndarray) -> float:
        counts = np.unique(values, return_counts=True)[1].astype(float)
        return (len(values) ** 2 - np.square(counts).sum()) / 2

    if not untied(scores) or not untied(levels):
        return 0.5
    from scipy import stats  # Slow to import.

    # Kendall's τ-b is (right − wrong) / √(untied levels · untied scores), in n log n time.
    lead = stats.kendalltau(levels, scores).statistic * np.sqrt(untied(scores) / untied(levels))
    return float(1 + lead) / 2
