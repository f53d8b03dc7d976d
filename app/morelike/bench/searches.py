"""Experiments on searches: methods side by side, and the APAL paper's."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from morelike.bench.data import CLASS, Labelled
from morelike.bench.report import Report
from morelike.bench.runner import Runner, User
from morelike.bench.searcher import Habits, Searcher
from morelike.errors import UserError

APAL_METHODS = ("margin", "diverse", "fisher", "quire", "one-by-one", "apal")
_NONE = np.zeros(0, int)


@dataclass(frozen=True)
class Concepts:
    """What the simulated users look for."""

    column: str = CLASS
    keywords: bool = False  # A cell holds several.
    least: int = 2  # Pictures in a concept.
    most: int | None = None
    words: bool = False  # The query is the concept's name, and not one of its pictures.

    def of(self, data: Labelled) -> dict[str, np.ndarray]:
        most = min(self.most or len(data.ids), len(data.ids) - 1)
        groups = data.groups(self.column, split=self.keywords)
        found = {name: ids for name, ids in groups.items() if self.least <= len(ids) <= most}
        if not found:
            raise UserError(
                f"No value of “{self.column}” has {self.least} to {most} pictures. "
                "Choose another --column, or change --least and --most."
            )
        return found


def compare_methods(
    runner: Runner,
    data: Labelled,
    methods: Sequence[str],
    concepts: Concepts,
    habits: Habits,
    queries: int,
    hold_out: float,
    seed: int,
) -> Report:
    """Concepts take turns, and every method gets the same queries and the same slips."""
    random, groups = np.random.default_rng(seed), concepts.of(data)
    held_out = data.ids[random.random(len(data.ids)) < hold_out]
    examples = {
        name: random.permutation(np.setdiff1d(ids, held_out)).tolist()
        for name, ids in groups.items()
    }
    names = random.permutation([name for name in groups if examples[name]]).tolist()
    if not names:
        raise UserError("--hold-out leaves no picture to query with. Make it smaller.")
    asked = []
    for index in range(queries):
        turn, name = index // len(names), names[index % len(names)]
        query: dict[str, object] = {"image_ids": [examples[name][turn % len(examples[name])]]}
        query = {"text": name} if concepts.words else query
        asked.append((query, groups[name], held_out, habits, int(random.integers(2**31)), name))
    series = runner.run(
        {method: [Searcher(data.collection_id, method, *a) for a in asked] for method in methods}
    )
    last, extra = habits.answers, ["held-out MAP"] * bool(hold_out) + ["worse"] * concepts.words
    columns = [("MAP", count) for count in sorted({0, 10, 30, last}) if count in habits.checkpoints]
    extra += ["second looks"] * bool(habits.wrong) + ["word accepted"] * habits.chips
    if habits.stopping:
        extra += ["stopped", "stopped after", "cost of stopping", "precision held", "misses held"]
    columns += [(measure, last) for measure in (*extra, "F1", "ms")]
    settings = asdict(concepts) | asdict(habits) | {"hold_out": hold_out, "seed": seed}
    settings["concepts"] = sorted(names)
    some = ", ".join(sorted(names)[:3]) + ", …" * (len(names) > 3)
    title = f"Searching {data.name} by {concepts.column}: {len(names)} concepts ({some})"
    return Report(title, settings, series, columns)


def apal_paper(
    runner: Runner,
    data: Labelled,
    methods: Sequence[str],
    batch_sizes: Sequence[int],
    rounds: int,
    each: int,
) -> Report:
    """The first `each` pictures of a class are queries. Round 0 is their nearest neighbours."""
    asked = [
        ({"image_ids": [id]}, ids)
        for ids in Concepts().of(data).values()
        for id in ids[:each].tolist()
    ]
    groups: dict[str, Sequence[User]] = {}
    for size in batch_sizes:
        for method in methods:
            # Only these use the answers within a batch; the others' batch would be the same.
            serial = method.rpartition("/")[2] not in ("margin", "diverse", "fisher", "random")
            habits = Habits((rounds + 1) * size, 1 if serial else size, size, every=size)
            groups[f"{method}, k = {size}"] = [
                Searcher(data.collection_id, method, *pair, _NONE, habits, seed)
                for seed, pair in enumerate(asked)
            ]
    columns = [("P@20", round) for round in range(1, rounds + 1)]
    columns += [(measure, 1) for measure in ("P@10", "P@50", "P@100", "round ms")]
    settings = {"batch_sizes": list(batch_sizes), "rounds": rounds, "queries_of_each_class": each}
    title = f"APAL's experiment on {data.name}"
    return Report(title, settings, runner.run(groups), columns, by_round=True)
