"""morelike bench best"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from typer import Option

from morelike.bench.benchmark import Answers, AtOnce, Plan, Trials
from morelike.bench.data import Labelled
from morelike.bench.loop import Pace, User
from morelike.bench.scales.levels import Levels, Noise, OnScales
from morelike.errors import UserError
from morelike.kinds.attributes import questions
from morelike.kinds.attributes.attribute import MOST_PICKS, Attribute
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.settings import Changes


@dataclass
class BestUser(User[Attribute]):
    kind = Attribute

    options: "Best"
    levels: Levels
    is_aimed: bool

    def settings(self, library: Library, collection_id: int) -> Changes:
        best = self.options.count if self.is_aimed else None
        return {"batch_size": self.pace.at_once, "best": best, "variety": self.options.variety}

    def prepare(self, attribute: Attribute) -> None:
        ids, levels = np.array([*self.levels]), np.array([*self.levels.values()])
        # Chance breaks ties, so that the true top holds exactly twice as many as are picked.
        ranked = ids[np.lexsort([self.random.random(len(ids)), -levels])]
        self._top, self._noise = ranked[: 2 * self.options.count], self.options.noise * levels.std()

    def answer(self, attribute: Attribute, given: int, most: int) -> int:
        answers, errors = [], self.random.normal(0, self._noise, most)
        for (left, right), error in zip(questions.pairs(attribute.fit), errors, strict=False):
            seen = self.levels[left.id] - self.levels[right.id] + error
            answers.append(Answer(left.id, right.id, int(np.sign(seen))))
        editing.give(attribute, answers)
        return len(answers)

    def measure(self, attribute: Attribute, given: int) -> dict[str, float]:
        return {"hits": np.isin(attribute.picks(self.options.count), self._top).mean()}


@dataclass(frozen=True)
class Best(OnScales):
    """The best few, from pairs aimed at the top and from pairs for the whole order."""

    count: Annotated[int, Option(min=1, max=MOST_PICKS, help="How many to pick.")] = 12
    noise: Noise = 0.5
    # The true top is of the levels alone, so variety counts against the picks.
    variety: Annotated[float, Option(min=0, max=1, help="That of the picks.")] = 0
    trials: Trials = 30
    answers: Answers = 80
    at_once: AtOnce = 1

    def plan(self, data: Labelled) -> Plan:
        scales, top = self.scales(data), 2 * self.count
        if top >= len(data.ids):
            raise UserError(
                f"Any {self.count} of {len(data.ids)} pictures lie in the top {top}. Lower --count."
            )
        pace, turns = Pace.up_to(self.answers, self.at_once, every=10), self.turns(scales)
        groups = {
            method: [BestUser(pace, seed, self, scales[name], is_aimed) for seed, name in turns]
            for method, is_aimed in (("aimed at the top", True), ("the whole order", False))
        }
        columns = pace.columns("hits", 20, 40) + pace.columns("ms")
        title = f"Picking the best {self.count} of {data.name}: the share in the true top {top}"
        return Plan(title, groups, columns, {"attributes": [*scales]})
