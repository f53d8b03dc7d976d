"""Measures “A, but not B” on pairs of keywords that often come together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from morelike.bench.data import Labelled
from morelike.bench.report import markdown
from morelike.errors import UserError
from morelike.index.library import Library
from morelike.teaching.kinds import reading
from morelike.teaching.listing import View, listed
from morelike.teaching.sessions import negation
from morelike.teaching.sessions.search import Search

FIRST = 10
_WEIGHTS = [tenths / 10 for tenths in range(1, 11)]


class Pair(NamedTuple):
    wanted: str
    unwanted: str
    right_ids: np.ndarray  # The pictures with the first keyword and without the second.


@dataclass(frozen=True)
class Figure:
    query: str
    precision: float  # The mean share of the first ten that are right.
    error: float  # Its standard error.


@dataclass(frozen=True)
class Outcome:
    data: str
    tuning_pairs: int
    reported_pairs: int
    weight: float  # The one that searches use.
    best_weight: float  # On the tuning pairs.
    figures: list[Figure]  # On the other pairs.

    def as_table(self) -> str:
        rows = [[each.query, f"{each.precision:.3f} ± {each.error:.3f}"] for each in self.figures]
        return (
            f"“A, but not B” on {self.data}, over {self.reported_pairs} pairs of keywords\n\n"
            f"{markdown([['Query', f'With A and without B, of the first {FIRST}'], *rows])}\n\n"
            f"± is a standard error. Searches weigh B by {self.weight}. On {self.tuning_pairs} "
            f"other pairs, the best weight is {self.best_weight}."
        )


def measure(library: Library, found: Labelled, column: str, least: int, seed: int) -> Outcome:
    tuning, reported = _halves(found.groups(column, split=True), least, seed)
    with reading(library) as snapshot:
        collection = snapshot.collection(found.collection_id)
        catalog = snapshot.catalog(collection)

        def precision(
            pair: Pair, text: str, not_text: str | None = None, weight: float = negation.WEIGHT
        ) -> float:
            words = negation.read_words(library, collection, text, not_text, weight)
            assert words is not None
            search = Search(
                snapshot=snapshot,
                collection=collection,
                whole=catalog,
                exact=True,
                words=words.vector,
            )
            return float(np.isin(listed(search, View(), FIRST).ids, pair.right_ids).mean())

        tuned = {w: sum(precision(p, p.wanted, p.unwanted, w) for p in tuning) for w in _WEIGHTS}
        queries: dict[str, Callable[[Pair], float]] = {
            "A alone": lambda p: precision(p, p.wanted),
            "The sentence as plain words": lambda p: precision(p, _sentence(p)),
            "A, but not B": lambda p: precision(p, *negation.split_negation(_sentence(p))),
        }
        figures = [_figure(name, [*map(query, reported)]) for name, query in queries.items()]
    best = max(tuned, key=lambda weight: tuned[weight])
    return Outcome(found.name, len(tuning), len(reported), negation.WEIGHT, best, figures)


def _sentence(pair: Pair) -> str:
    return f"{pair.wanted}, but not {pair.unwanted}"


def _figure(query: str, values: Sequence[float]) -> Figure:
    error = np.std(values) / np.sqrt(max(len(values) - 1, 1))
    return Figure(query, round(float(np.mean(values)), 5), round(float(error), 5))


def _halves(groups: dict[str, np.ndarray], least: int, seed: int) -> tuple[list[Pair], list[Pair]]:
    """A pair and its reverse lie in the same half, so that tuning sees neither."""
    groups = {keyword.replace("_", " "): ids for keyword, ids in groups.items()}
    couples = []
    for one, other in combinations(groups, 2):
        if len(np.intersect1d(groups[one], groups[other])) >= least:
            ways = ((one, other), (other, one))
            pairs = [Pair(a, b, np.setdiff1d(groups[a], groups[b])) for a, b in ways]
            couples.append([pair for pair in pairs if len(pair.right_ids) >= least])
    couples = [*filter(None, couples)]
    if len(couples) < 2:
        raise UserError(
            f"Fewer than two pairs of keywords have {least} pictures together and {least} apart. "
            "Lower --least, or give a table with more keywords."
        )
    order = np.random.default_rng(seed).permutation(len(couples))
    first, second = ([pair for at in order[half::2] for pair in couples[at]] for half in (0, 1))
    return first, second
