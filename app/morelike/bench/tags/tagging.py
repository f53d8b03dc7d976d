"""morelike bench tags"""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from typer import Option

from morelike.bench.benchmark import Answers, AtOnce, Plan, Seed, Simulation, Trials
from morelike.bench.data import Labelled
from morelike.bench.loop import Pace
from morelike.bench.tags.user import BaselineUser, TagUser
from morelike.errors import UserError, check_choice
from morelike.kinds.taggers.tagger import Tagger
from morelike.learning.tags.methods import SELECTORS

_BASELINE = "logistic-regression"


@dataclass(frozen=True)
class Tagging(Simulation):
    """Tagging, with a table's commonest keywords as the tags. An answer covers all of them."""

    method: Annotated[list[str], Option(help=f"auto, random or {_BASELINE}. Repeatable.")] = field(
        default_factory=lambda: ["auto", "random", _BASELINE]
    )
    column: Annotated[str, Option(help="The column that holds the keywords.")] = "keywords"
    tags: Annotated[int, Option(min=1, max=Tagger.most_entries, help="How many keywords.")] = 20
    after: Annotated[int, Option(min=0, help="Pass over so many of the commonest.")] = 0
    names: Annotated[bool, Option(help="Read the keywords as words.")] = True
    share: Annotated[
        float, Option(min=0.1, max=1, help="Of the pictures. Each trial draws its own.")
    ] = 1
    trials: Trials = 10
    answers: Answers = 80
    at_once: AtOnce = 1
    seed: Seed = 0

    def check(self) -> None:
        for method in self.method:
            check_choice("method", method, [*SELECTORS, _BASELINE])

    def plan(self, data: Labelled) -> Plan:
        groups = data.groups(self.column, split=True)
        words = sorted(groups, key=lambda word: -len(groups[word]))[self.after :][: self.tags]
        if not words:
            raise UserError(f"“{self.column}” has only {len(groups)} keywords. Lower --after.")
        truth = np.array([np.isin(data.ids, groups[word]) for word in words])
        tags = [{"name": word, "text": word.replace("-", " ").replace("_", " ")} for word in words]
        pace = Pace.up_to(self.answers, self.at_once, every=10)

        def user(method: str, seed: int) -> TagUser:
            kept = np.random.default_rng([seed, 1]).random(len(data.ids)) < self.share
            own = (pace, seed, data.ids[kept], truth[:, kept])
            if method == _BASELINE:
                return BaselineUser(*own, {"tags": tags, "names_as_words": False})
            return TagUser(*own, {"tags": tags, "names_as_words": self.names, "selector": method})

        seeds = range(self.seed, self.seed + self.trials)
        users = {method: [user(method, seed) for seed in seeds] for method in self.method}
        last = [(each, self.answers) for each in ("precision", "recall", "ms")]
        title = f"Tagging {data.name} with {len(words)} keywords: the mean over the tags"
        return Plan(title, users, pace.columns("F1", 0, 20, 40) + last, {"keywords": words})
