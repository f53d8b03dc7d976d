"""morelike bench order"""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
import scipy
from typer import Option

from morelike.bench.benchmark import Answers, AtOnce, Methods, Plan, Wrong
from morelike.bench.data import Labelled, Source
from morelike.bench.loop import Pace, User
from morelike.bench.methods.names import PEEKING, order_options
from morelike.bench.scales.degraded import DEGRADATIONS, degrade
from morelike.bench.scales.levels import Levels, Noise, OnScales, true_levels
from morelike.errors import UserError
from morelike.kinds.attributes import questions
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.attributes.order import Order
from morelike.library.library import Library
from morelike.settings import Settings
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.listing import View, listed
from morelike.teaching.settings import Changes

Hint = dict[str, str]  # As the API takes it.


@dataclass
class OrderUser(User[Attribute]):
    kind = Attribute

    method: str
    levels: Levels
    wrong: float  # The chance of each answer being wrong.
    hint: Hint | None
    noise: float  # Of the judge's view of a difference, in standard deviations of the levels.
    name: str

    @property
    def learner(self) -> str:
        return order_options(self.method)["learner"]

    def settings(self, library: Library, collection_id: int) -> Changes:
        batch_size = max(5, self.pace.at_once)
        return order_options(self.method) | {
            "hint": self.hint,
            "batch_size": batch_size,
            "name": self.name,
        }

    def answer(self, attribute: Attribute, given: int, most: int) -> int:
        answers, slips = [], self.random.random(most) < self.wrong
        spread = self.noise * np.std([*self.levels.values()]) if self.noise else 0
        for (left, right), is_wrong in zip(questions.pairs(attribute.fit), slips, strict=False):
            error = self.random.normal(0, spread) if spread else 0
            sign = int(np.sign(self.levels[left.id] - self.levels[right.id] + error))
            answers.append(Answer(left.id, right.id, -sign or 1 if is_wrong else sign))
        editing.give(attribute, answers)
        return len(answers)

    def refit(self, attribute: Attribute) -> object:
        return attribute.fit.ranker()

    def measure(self, attribute: Attribute, given: int) -> dict[str, float]:
        return {"accuracy": accuracy_of(attribute.fit, self.levels)}


@dataclass(frozen=True)
class Ordering(OnScales):
    """Attributes, from comparisons of pairs."""

    method: Methods = field(default_factory=lambda: ["auto", "degal", "random"])
    degrade: Annotated[str | None, Option(help="Make the qualities: blur, darkness, or mixed.")] = (
        None
    )
    hint: Annotated[list[str], Option(metavar="NAME=MORE/LESS", help="Repeatable.")] = field(
        default_factory=list
    )
    answers: Answers = 30
    at_once: AtOnce = 1
    wrong: Wrong = 0
    noise: Noise = 0
    name: Annotated[str, Option(help="The scale's name, which is its first hint.")] = "scale"

    def check(self) -> None:
        for method in self.method:
            order_options(method)
            if method.endswith(PEEKING):
                raise UserError(f"{method} picks pictures to grade. Use it with “bench degal”.")

    def source(self, settings: Settings, given: Source) -> Source:
        return degrade(settings, given, self.degrade) if self.degrade else given

    def plan(self, data: Labelled) -> Plan:
        made = [*DEGRADATIONS[self.degrade].changes] if self.degrade else []
        scales = true_levels(data, self.levels, self.column or made)
        pace, hints = Pace.up_to(self.answers, self.at_once, every=5), self._hints([*scales])
        groups = {
            method: [
                OrderUser(
                    pace,
                    seed,
                    method,
                    scales[name],
                    self.wrong,
                    hints.get(name),
                    self.noise,
                    self.name,
                )
                for seed, name in self.turns(scales)
            ]
            for method in self.method
        }
        columns = pace.columns("accuracy", 0, 10, 30) + pace.columns("ms")
        title = f"Ordering {data.name} by comparisons"
        return Plan(title, groups, columns, {"attributes": [*scales]})

    def _hints(self, attributes: list[str]) -> dict[str, Hint]:
        hints = {}
        for text in self.hint:
            name, _, ends = text.partition("=")
            if name.lower() not in attributes or ends.count("/") != 1:
                raise UserError(
                    f"The hint {text!r} cannot be used. Write it as NAME=MORE/LESS, "
                    f"where NAME is one of: {', '.join(attributes)}."
                )
            hints[name.lower()] = dict(zip(("more", "less"), ends.split("/"), strict=True))
        return hints


def accuracy_of(order: Order, levels: Levels) -> float:
    results = listed(order, View())
    return accuracy(np.array([levels[id] for id in results.ids]), np.array(results.scores))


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
