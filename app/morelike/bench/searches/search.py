"""morelike bench search"""

import logging
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from typer import Option

from morelike.bench.benchmark import (
    Answers,
    AtOnce,
    Methods,
    Plan,
    Seed,
    Simulation,
    Wrong,
)
from morelike.bench.data import CLASS, Labelled
from morelike.bench.loop import Pace
from morelike.bench.methods.names import search_options
from morelike.bench.searches.stopping import LEAST_ANSWERS, STOPPING_MEASURES, Stopping
from morelike.bench.searches.user import SearchUser
from morelike.errors import UserError

_METHODS = ["auto", "apal", "margin", "average-vector"]
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Searching(Simulation):
    """Searches from one picture or from words, with yes-or-no answers."""

    method: Methods = field(default_factory=_METHODS.copy)
    column: Annotated[str, Option(help="The column that holds the concepts.")] = CLASS
    keywords: Annotated[bool, Option("--keywords", help="Each cell holds several.")] = False
    words: Annotated[bool, Option("--words", help="Query by the concept's name.")] = False
    least: Annotated[int, Option(min=2, help="The fewest pictures of a concept.")] = 2
    most: Annotated[int | None, Option(min=2, help="The most pictures of a concept.")] = None
    queries: Annotated[int, Option(min=1, max=100_000)] = 100
    answers: Answers = 30
    at_once: AtOnce = 1
    wrong: Wrong = 0
    hold_out: Annotated[float, Option(min=0, max=0.9, help="The share never asked about.")] = 0
    stopping: Annotated[
        bool, Option("--stopping", help="Test the advice to stop, and the check. Use 200 answers.")
    ] = False
    chips: Annotated[
        bool, Option("--chips", help="Accept a suggested word that names the concept.")
    ] = False
    unnamed: Annotated[
        bool, Option("--unnamed", help="Take the concept's words out of the vocabulary.")
    ] = False
    seed: Seed = 0

    def check(self) -> None:
        for method in self.method:
            search_options(method)
        if self.stopping and self.answers < LEAST_ANSWERS:
            _log.warning("--stopping needs --answers %d or more to count a stop.", LEAST_ANSWERS)

    def plan(self, data: Labelled) -> Plan:
        """Concepts take turns, and every method gets the same queries and the same slips."""
        random, concepts = np.random.default_rng(self.seed), self.concepts(data)
        held_out = data.ids[random.random(len(data.ids)) < self.hold_out].tolist()
        examples = {
            name: random.permutation(np.setdiff1d(ids, held_out)).tolist()
            for name, ids in concepts.items()
        }
        names = random.permutation([name for name in concepts if examples[name]]).tolist()
        if not names:
            raise UserError("--hold-out leaves no picture to query with. Make it smaller.")
        pace = Pace.up_to(self.answers, self.at_once, every=5)
        seeds = [int(random.integers(2**31)) for _ in range(self.queries)]

        def user(method: str, index: int) -> SearchUser:
            turn, name = index // len(names), names[index % len(names)]
            example = examples[name][turn % len(examples[name])]
            return SearchUser(
                pace,
                seeds[index],
                method,
                query={"text": name} if self.words else {"image_ids": [example]},
                wanted=concepts[name],
                batch_size=max(10, self.at_once),
                held_out=held_out,
                wrong=self.wrong,
                concept=name,
                chips=self.chips,
                unnamed=self.unnamed,
                stopping=Stopping() if self.stopping else None,
            )

        groups = {m: [user(m, index) for index in range(self.queries)] for m in self.method}
        last = ["held-out MAP"] * bool(self.hold_out) + ["worse"] * self.words
        last += ["second looks"] * bool(self.wrong) + ["word accepted"] * self.chips
        last += [*STOPPING_MEASURES * self.stopping, "F1", "ms"]
        columns = pace.columns("MAP", 0, 10, 30) + [(measure, self.answers) for measure in last]
        some = ", ".join(sorted(names)[:3]) + ", …" * (len(names) > 3)
        title = f"Searching {data.name} by {self.column}: {len(names)} concepts ({some})"
        return Plan(title, groups, columns, {"concepts": sorted(names)})

    def concepts(self, data: Labelled) -> dict[str, np.ndarray]:
        """The ids of each concept's pictures."""
        most = min(self.most or len(data.ids), len(data.ids) - 1)
        groups = data.groups(self.column, split=self.keywords)
        found = {name: ids for name, ids in groups.items() if self.least <= len(ids) <= most}
        if not found:
            raise UserError(
                f"No value of “{self.column}” has {self.least} to {most} pictures. "
                "Choose another --column, or change --least and --most."
            )
        return found
