"""Estimates a search's precision and misses from answers about a sample on each side of the cutoff.

Above the cutoff the sample is uniform. Below it, misses quickly become rare and a small sample
cannot cover thousands of pictures. So there the sample is uniform in the logarithm of the depth
(the rank below the cutoff), and a falling curve is fitted to the answers.
"""

from dataclasses import dataclass

import numpy as np
import scipy

_DRAWS = 4000
_BINS = 60
_QUANTILES = (0.05, 0.5, 0.95)


@dataclass(frozen=True)
class Estimate:
    """A median, and the ends of its 90% interval."""

    low: float
    likely: float
    high: float


def draw_above(size: int, count: int, random: np.random.Generator) -> np.ndarray:
    """Draw ranks from range(size), one in each of `count` equal intervals."""
    count = min(count, size)
    return ((np.arange(count) + random.random()) * size / max(count, 1)).astype(int)


def draw_below(size: int, matches: int, count: int, random: np.random.Generator) -> np.ndarray:
    """Draw distinct ranks from range(size), evenly spread in the logarithm of the depth."""
    count, unit = min(count, size), _depth_scale(matches)
    steps = (np.arange(count) + random.random(count)) / max(count, 1)
    places = (unit * np.expm1(steps * np.log1p(size / unit))).astype(int)
    index = np.arange(count)  # Used to push equal ranks apart, so that none is drawn twice.
    return np.minimum(np.maximum.accumulate(places - index), size - count) + index


def precision(matches: int, open_above: int, answers: np.ndarray) -> Estimate:
    """`open_above` of the matches were unanswered, and `answers` are about a sample of those."""
    random, right = np.random.default_rng(0), answers.sum()
    rates = random.beta(right + 0.5, len(answers) - right + 0.5, _DRAWS)  # Jeffreys's prior.
    unasked = random.binomial(open_above - len(answers), rates)
    low, likely, high = np.quantile(matches - open_above + right + unasked, _QUANTILES) / matches
    return Estimate(low, likely, 1.0 if answers.all() else high)


def misses(matches: int, open_below: int, places: np.ndarray, answers: np.ndarray) -> Estimate:
    """Estimate the number of relevant pictures below the cutoff, from `answers` at `places`."""
    random, unit = np.random.default_rng(0), _depth_scale(matches)
    # Draw curves from the prior: the log-odds of a miss fall with log depth, almost linearly.
    start, fall = random.normal(0, 1.5, (_DRAWS, 1)), random.lognormal(0.3, 0.45, (_DRAWS, 1))
    bend = random.normal(0, 0.08, (_DRAWS, 1))

    def chances(at: np.ndarray) -> np.ndarray:
        depth = np.log1p(at / unit)
        return scipy.special.expit(start - fall * depth + bend * depth**2)

    likelihood = np.where(answers, chances(places), 1 - chances(places)).prod(axis=1)
    edges = np.unique(np.round(np.geomspace(1, open_below + 1, _BINS))).astype(int) - 1
    unasked = (
        np.diff(edges) - np.bincount(edges.searchsorted(places, "right"), None, len(edges))[1:]
    )
    totals = random.binomial(unasked, chances((edges[1:] + edges[:-1] - 1) / 2)).sum(axis=1)
    found = np.quantile(totals, _QUANTILES, weights=likelihood + 1e-300, method="inverted_cdf")
    return Estimate(*(found + answers.sum()).tolist())


def _depth_scale(matches: int) -> float:
    return max(matches / 10, 5)
