"""morelike bench degal"""

import math
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from typer import Option

from morelike.bench.benchmark import Answers, Methods, Plan
from morelike.bench.data import CLASS, Labelled
from morelike.bench.loop import Pace, User
from morelike.bench.methods.names import PEEKING, order_options
from morelike.bench.scales.levels import Levels, OnScales
from morelike.bench.scales.order import accuracy_of
from morelike.kinds.attributes import questions
from morelike.kinds.attributes.attribute import Attribute, grade
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.settings import Changes

_METHODS = ["degal", "mvs-kba", "ms-kba", "entropy-qbc", "egl-kba", *PEEKING]
_FIRST_OF_EACH_CLASS = 4
_IMBALANCE = 0.9
_BATCH_SIZE = 5
_GRADES_BETWEEN_CHECKPOINTS = 20
_SWEEPS: dict[str, tuple[int, dict[str, float]]] = {
    **{f"K = {size}": (size, {}) for size in (10, 20)},
    **{f"α = π/{part}": (_BATCH_SIZE, {"alpha": math.pi / part}) for part in (12, 3)},
    **{f"κ = {kappa}": (_BATCH_SIZE, {"kappa": kappa}) for kappa in (10, 20, 40)},
}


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


@dataclass
class GradingUser(User[Attribute]):
    kind = Attribute

    method: str
    levels: Levels
    split: Split
    degal_settings: dict[str, float]

    @property
    def learner(self) -> str:
        return order_options(self.method)["learner"]

    @property
    def head_start(self) -> int:
        return len(self.split.first)

    def settings(self, library: Library, collection_id: int) -> Changes:
        return order_options(self.method, self.degal_settings) | {"batch_size": self.pace.at_once}

    def prepare(self, attribute: Attribute) -> None:
        self._grade(attribute, self.split.first)

    def answer(self, attribute: Attribute, given: int, most: int) -> int:
        attribute.fit = attribute.fit.only(np.concatenate(self.split.classes))  # The training half.
        if (name := self.method.rpartition("/")[2]) in PEEKING:
            ids = self.split.by_class(name, self.seed)[given:]
        else:
            ids = [image.id for image in questions.to_grade(attribute.fit)]
        return self._grade(attribute, ids[:most])

    def _grade(self, attribute: Attribute, ids: list[int]) -> int:
        ladder = np.unique([*self.levels.values()])
        grades = [grade(id, 1 + int(ladder.searchsorted(self.levels[id]))) for id in ids]
        editing.give(attribute, grades)
        return len(grades)

    def refit(self, attribute: Attribute) -> object:
        return attribute.fit.ranker()

    def measure(self, attribute: Attribute, given: int) -> dict[str, float]:
        return {"accuracy": accuracy_of(attribute.fit.only(self.split.tested), self.levels)}


@dataclass(frozen=True)
class Degal(OnScales):
    """The DEGAL paper's experiment: grades on half the pictures, accuracy on the rest."""

    method: Methods = field(default_factory=_METHODS.copy)
    sweeps: Annotated[bool, Option("--sweeps", help="Vary K, α and κ too.")] = False
    answers: Answers = 100

    def check(self) -> None:
        for method in self.method:
            order_options(method)

    def plan(self, data: Labelled) -> Plan:
        scales, classes = self.scales(data), [*data.groups(CLASS).values()]
        splits = {s: Split.draw(classes, s) for s in range(self.seed, self.seed + self.trials)}

        def users(method: str, size: int, settings: dict[str, float]) -> list[GradingUser]:
            pace = Pace.up_to(self.answers, size, _GRADES_BETWEEN_CHECKPOINTS)
            return [
                GradingUser(pace, seed, method, levels, split, settings)
                for seed, split in splits.items()
                for levels in scales.values()
            ]

        groups = {method: users(method, _BATCH_SIZE, {}) for method in self.method}
        if self.sweeps:
            groups |= {f"degal, {name}": users("degal", *sweep) for name, sweep in _SWEEPS.items()}
        first = groups[self.method[0]][0]
        columns = [("accuracy", first.head_start + count) for count in first.pace.checkpoints]
        title = f"DEGAL's experiment on {data.name}"
        return Plan(title, groups, columns, {"attributes": [*scales]})
