"""morelike bench but-not: pairs of keywords that often come together. Nobody answers."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Annotated, NamedTuple

import numpy as np
from typer import Option

from morelike.bench.benchmark import Benchmark, Seed
from morelike.bench.data import Labelled
from morelike.bench.processes import Progress
from morelike.bench.report import Output, markdown
from morelike.errors import UserError
from morelike.kinds.registry import reading
from morelike.kinds.sessions import negation
from morelike.kinds.sessions.search import Search
from morelike.teaching.listing import View, listed

FIRST = 10
_WEIGHTS = [tenths / 10 for tenths in range(1, 11)]


class Pair(NamedTuple):
    wanted: str
    unwanted: str
    right_ids: np.ndarray  # The pictures with the first keyword and without the second.
    unwanted_ids: np.ndarray


@dataclass(frozen=True)
class Mean:
    mean: float
    error: float  # Its standard error.

    @classmethod
    def of(cls, values: np.ndarray) -> "Mean":
        error = values.std() / np.sqrt(max(len(values) - 1, 1))
        return cls(round(float(values.mean()), 5), round(float(error), 5))

    def __str__(self) -> str:
        return f"{self.mean:.3f} ± {self.error:.3f}"


@dataclass(frozen=True)
class Figure:
    """Shares of the first ten results."""

    query: str
    right: Mean  # With A and without B.
    gain: Mean  # In that share, over A alone, pair by pair.
    unwanted: Mean  # With B.


@dataclass(frozen=True)
class Outcome:
    data: str
    tuning_pairs: int
    reported_pairs: int
    weight: float  # The one that searches use.
    best_weight: float  # On the tuning pairs.
    figures: list[Figure]  # On the other pairs.

    def as_table(self) -> str:
        rows = [["Query", "With A and without B", "Gain over A alone", "With B"]]
        rows += [[f.query, *map(str, (f.right, f.gain, f.unwanted))] for f in self.figures]
        return (
            f"Shares of the first {FIRST} on {self.data}, over {self.reported_pairs} pairs of "
            f"keywords\n\n{markdown(rows)}\n\n"
            f"± is a standard error. Searches weigh B by {self.weight}. On {self.tuning_pairs} "
            f"other pairs, the best weight is {self.best_weight}."
        )


@dataclass(frozen=True)
class ButNot(Benchmark):
    """Searches for “A, but not B”, beside “A” and the sentence as plain words."""

    column: Annotated[str, Option(help="The column that holds the keywords.")] = "keywords"
    least: Annotated[int, Option(min=1, help="The fewest pictures together, and apart.")] = 5
    share: Annotated[
        float, Option(min=0, max=1, help="The least share of A's pictures that show B too.")
    ] = 0
    seed: Seed = 0

    def run(self, data: Labelled, progress: Progress) -> Output:
        outcome = measure(data, self)
        return Output(asdict(outcome), outcome.as_table())


def measure(data: Labelled, options: ButNot) -> Outcome:
    tuning, reported = _halves(data.groups(options.column, split=True), options)
    with reading(data.library) as snapshot:
        collection = snapshot.collection(data.collection_id)
        catalog = snapshot.catalog(collection)

        def shares(
            pair: Pair, text: str, not_text: str | None = None, weight: float = negation.WEIGHT
        ) -> list[float]:
            """Of the first results, those that are right and those that are unwanted."""
            words = negation.read_words(data.library, collection, text, not_text, weight)
            assert words is not None
            search = Search(
                snapshot=snapshot,
                collection=collection,
                whole=catalog,
                exact=True,
                words=words.vector,
            )
            first = listed(search, View(), FIRST).ids
            return [np.isin(first, ids).mean() for ids in (pair.right_ids, pair.unwanted_ids)]

        tuned = {w: sum(shares(p, p.wanted, p.unwanted, w)[0] for p in tuning) for w in _WEIGHTS}
        queries: dict[str, Callable[[Pair], list[float]]] = {
            "A alone": lambda p: shares(p, p.wanted),
            "The sentence as plain words": lambda p: shares(p, _sentence(p)),
            "A, but not B": lambda p: shares(p, *negation.split_negation(_sentence(p))),
        }
        runs = {name: np.array([*map(query, reported)]).T for name, query in queries.items()}
    figures = [
        Figure(name, Mean.of(right), Mean.of(right - runs["A alone"][0]), Mean.of(unwanted))
        for name, (right, unwanted) in runs.items()
    ]
    best = max(tuned, key=lambda weight: tuned[weight])
    return Outcome(data.name, len(tuning), len(reported), negation.WEIGHT, best, figures)


def _sentence(pair: Pair) -> str:
    return f"{pair.wanted}, but not {pair.unwanted}"


def _halves(groups: dict[str, np.ndarray], options: ButNot) -> tuple[list[Pair], list[Pair]]:
    """A pair and its reverse lie in the same half, so that tuning sees neither."""
    groups = {keyword.replace("_", " "): ids for keyword, ids in groups.items()}
    least, share, couples = options.least, options.share, []
    for one, other in combinations(groups, 2):
        if (together := len(np.intersect1d(groups[one], groups[other]))) >= least:
            couples.append(
                [
                    Pair(a, b, np.setdiff1d(groups[a], groups[b]), groups[b])
                    for a, b in ((one, other), (other, one))
                    if len(groups[a]) - together >= least and together >= share * len(groups[a])
                ]
            )
    couples = [*filter(None, couples)]
    if len(couples) < 2:
        raise UserError(
            f"Fewer than two pairs of keywords have {least} pictures together and {least} apart. "
            "Lower --least or --share, or give a table with more keywords."
        )
    order = np.random.default_rng(options.seed).permutation(len(couples))
    first, second = ([pair for at in order[half::2] for pair in couples[at]] for half in (0, 1))
    return first, second
