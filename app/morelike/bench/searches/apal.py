"""morelike bench apal"""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from typer import Option

from morelike.bench.benchmark import Methods, Plan, Simulation
from morelike.bench.data import Labelled
from morelike.bench.loop import Pace
from morelike.bench.methods.names import search_options
from morelike.bench.report import Run
from morelike.bench.searches.search import Searching
from morelike.bench.searches.user import SearchUser

_METHODS = ["margin", "diverse", "fisher", "quire", "one-by-one", "apal"]
# These ignore the answers within a batch, so their whole batch can be answered at once.
_WHOLE_BATCHES = ("margin", "diverse", "fisher", "random")


class RoundsUser(SearchUser):
    """Each checkpoint ends a round."""

    def derive(self, figures: Run) -> Run:
        so_far = np.multiply(figures["ms"], self.pace.checkpoints)
        return super().derive(figures) | {"round ms": np.diff(so_far, prepend=0).tolist()}


@dataclass(frozen=True)
class Apal(Simulation):
    """The APAL paper's experiment: precision by scope, by round and by batch size."""

    method: Methods = field(default_factory=_METHODS.copy)
    batch_size: Annotated[list[int], Option(min=1, max=100, help="Repeatable.")] = field(
        default_factory=lambda: [10, 15, 20]
    )
    rounds: Annotated[int, Option(min=1, max=100)] = 4
    each: Annotated[int, Option(min=1, help="Queries of each class.")] = 10

    def check(self) -> None:
        for method in self.method:
            search_options(method)

    def plan(self, data: Labelled) -> Plan:
        """The first pictures of a class are queries. Round 0 is their nearest neighbours."""
        classes = Searching().concepts(data).values()
        queries = [(id, ids) for ids in classes for id in ids[: self.each].tolist()]
        groups = {}
        for size in self.batch_size:
            for method in self.method:
                at_once = size if method.rpartition("/")[2] in _WHOLE_BATCHES else 1
                pace = Pace.up_to((self.rounds + 1) * size, at_once, every=size)
                groups[f"{method}, k = {size}"] = [
                    RoundsUser(pace, seed, method, {"image_ids": [id]}, wanted, size)
                    for seed, (id, wanted) in enumerate(queries)
                ]
        columns = [("P@20", round) for round in range(1, self.rounds + 1)]
        columns += [(measure, 1) for measure in ("P@10", "P@50", "P@100", "round ms")]
        return Plan(f"APAL's experiment on {data.name}", groups, columns, by_round=True)
