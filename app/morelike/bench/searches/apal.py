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
from morelike.errors import UserError
from morelike.kinds.registry import reading
from morelike.learning.geometry.structure import sample_of
from morelike.learning.relevance import svm
from morelike.learning.relevance.methods import DEFAULT_SELECTORS, LEARNERS
from morelike.library.library import Library
from morelike.teaching.settings import Changes

_METHODS = ["margin", "diverse", "fisher", "quire", "one-by-one", "apal"]
# These ignore the answers within a batch, so their whole batch can be answered at once.
_WHOLE_BATCHES = ("margin", "diverse", "fisher", "random")
_MOST_CROSS_VALIDATED = 2500  # Pictures. Its time grows with their square.


@dataclass
class RoundsUser(SearchUser):
    """Each checkpoint ends a round."""

    machine: svm.Svm = svm.learn  # It stands for the `paper` learner.

    def settings(self, library: Library, collection_id: int) -> Changes:
        settings = super().settings(library, collection_id)
        if self.learner == "paper":
            settings["learner"] = name = repr(self.machine)
            LEARNERS[name], DEFAULT_SELECTORS[name] = self.machine, DEFAULT_SELECTORS["paper"]
        return settings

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
    cross_validate: Annotated[
        bool, Option(help="Choose the kernel's width from the classes, as the paper does.")
    ] = True

    def check(self) -> None:
        for method in self.method:
            search_options(method)

    def plan(self, data: Labelled) -> Plan:
        """The first pictures of a class are queries. Round 0 is their nearest neighbours."""
        classes = [*Searching().concepts(data).values()]
        machine = _cross_validated(data, classes) if self.cross_validate else svm.learn
        queries = [(id, ids) for ids in classes for id in ids[: self.each].tolist()]
        groups = {}
        for size in self.batch_size:
            for method in self.method:
                at_once = size if method.rpartition("/")[2] in _WHOLE_BATCHES else 1
                pace = Pace.up_to((self.rounds + 1) * size, at_once, every=size)
                groups[f"{method}, k = {size}"] = [
                    RoundsUser(pace, seed, method, {"image_ids": [id]}, ids, size, machine=machine)
                    for seed, (id, ids) in enumerate(queries)
                ]
        columns = [("P@20", round) for round in range(1, self.rounds + 1)]
        columns += [(measure, 1) for measure in ("P@10", "P@50", "P@100", "round ms")]
        title = f"APAL's experiment on {data.name}, with a kernel of width {machine.width:g}"
        return Plan(title, groups, columns, {"width": machine.width}, by_round=True)


def _cross_validated(data: Labelled, classes: list[np.ndarray]) -> svm.Svm:
    ids, labels = np.concatenate(classes), np.repeat(range(len(classes)), [*map(len, classes)])
    if len(classes) < 2 or min(map(len, classes)) < svm.FOLDS:
        raise UserError(
            f"Cross-validation needs two classes or more, each with at least {svm.FOLDS} pictures. "
            "Add some, or give --no-cross-validate."
        )
    some = sample_of(np.arange(len(ids)), _MOST_CROSS_VALIDATED)
    with reading(data.library) as snapshot:
        catalog = snapshot.catalog(snapshot.collection(data.collection_id))
        assert catalog is not None
        points = catalog.space.rows(catalog.rows_of(ids[some].tolist())).points
    return svm.cross_validated(points, labels[some])
