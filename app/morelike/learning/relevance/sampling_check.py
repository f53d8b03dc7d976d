"""How good a set of matches is, from answers about a sample on both sides of its line.

Above the line the sample is even. Below it, misses thin out fast and a few pictures cannot cover
thousands, so the sample is even in log depth, and a falling curve is fitted to it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

_DRAWS = 4000
_BINS = 60
_TAILS = (0.05, 0.5, 0.95)


@dataclass(frozen=True)
class Estimate:
    """With a 90% interval."""

    low: float
    likely: float
    high: float


def draw_above(size: int, count: int, random: np.random.Generator) -> np.ndarray:
    """Places from 0, one in each of `count` equal stretches."""
    count = min(count, size)
    return ((np.arange(count) + random.random()) * size / max(count, 1)).astype(int)


def draw_below(size: int, matches: int, count: int, random: np.random.Generator) -> np.ndarray:
    count, unit = min(count, size), _unit(matches)
    steps = (np.arange(count) + random.random(count)) / max(count, 1)
    places = (unit * np.expm1(steps * np.log1p(size / unit))).astype(int)
    turn = np.arange(count)  # No place twice.
    return np.minimum(np.maximum.accumulate(places - turn), size - count) + turn


def precision(matches: int, open_above: int, answers: np.ndarray) -> Estimate:
    """`open_above` of the matches were unanswered, and `answers` are about a sample of those."""
    random, right = np.random.default_rng(0), answers.sum()
    rates = random.beta(right + 0.5, len(answers) - right + 0.5, _DRAWS)  # Jeffreys's prior.
    unasked = random.binomial(open_above - len(answers), rates)
    low, likely, high = np.quantile(matches - open_above + right + unasked, _TAILS) / matches
    return Estimate(low, likely, 1.0 if answers.all() else high)


def misses(matches: int, open_below: int, places: np.ndarray, answers: np.ndarray) -> Estimate:
    """How many relevant pictures lie below the line, by `answers` about those `places`."""
    random, unit = np.random.default_rng(0), _unit(matches)
    # The log-odds of a miss start somewhere, fall in step with log depth, and bend a little.
    start, fall = random.normal(0, 1.5, (_DRAWS, 1)), random.lognormal(0.3, 0.45, (_DRAWS, 1))
    bend = random.normal(0, 0.08, (_DRAWS, 1))

    def chances(at: np.ndarray) -> np.ndarray:
        depth = np.log1p(at / unit)
        return expit(start - fall * depth + bend * depth**2)

    fit = np.where(answers, chances(places), 1 - chances(places)).prod(axis=1)
    edges = np.unique(np.round(np.geomspace(1, open_below + 1, _BINS))).astype(int) - 1
    unasked = (
        np.diff(edges) - np.bincount(edges.searchsorted(places, "right"), None, len(edges))[1:]
    )
    totals = random.binomial(unasked, chances((edges[1:] + edges[:-1] - 1) / 2)).sum(axis=1)
    found = np.quantile(totals, _TAILS, weights=fit + 1e-300, method="inverted_cdf")
    return Estimate(*(found + answers.sum()).tolist())


def _unit(matches: int) -> float:
    return max(matches / 10, 5)
