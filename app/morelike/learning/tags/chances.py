"""The `auto` learner: for each tag, a Gaussian process with a logistic likelihood, at its mode.

Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, sections 3.4 and 8.3. All
tags share one kernel and one basis, though each has been answered on other pictures.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry.regression import LARGEST_BASIS, drawn_evenly, draws_of, whitening
from morelike.learning.geometry.space import Examples, Space
from morelike.learning.tags import logistic

# A picture's logit is an offset, plus a slope times the words' evidence, plus the process.
_OFFSET, _SLOPE, _OFFSET_WITHOUT_WORDS = -3.2, 2.0, -2.0
_OFFSET_SPREAD, _SLOPE_SPREAD, _PROCESS_SPREAD = 0.5, 0.5, 5.5
_PROCESS_SPREAD_WITHOUT_WORDS = 6.0
_PIVOT = 1.0  # The evidence at which a change of the slope changes nothing.
_LATEST, _EARLIER = 1000, 9000  # The most answered pictures that are fitted.
_LOWEST_THRESHOLD = 0.15
_FOR_RARE_TAGS = 0.7  # At 1, every tag would get an equal share of the questions.
_NEARLY_SURE = 1e-4  # Only an answer makes a chance 0 or 1.


@dataclass(frozen=True)
class Said:
    """The answers, the oldest first."""

    rows: np.ndarray  # (m,), all different
    votes: np.ndarray  # (k, m): 1 if the picture has the tag, −1 if not, and 0 if that is open.

    @property
    def key(self) -> tuple[object, ...]:
        return self.votes.shape, hash(self.rows.tobytes()), hash(self.votes.tobytes())


@dataclass(frozen=True)
class Guesses:
    """Of the s rows that were scored."""

    chances: np.ndarray  # (k, s). An answer gives 0 or 1.
    thresholds: np.ndarray  # (k,): a picture has the tag if its chance is at least that.
    doubt: np.ndarray  # (s,): how much an answer would teach.
    mistakes: np.ndarray  # (s,): how many of its tags are expected to be wrong.

    @property
    def nbytes(self) -> int:
        return self.chances.nbytes + self.doubt.nbytes + self.mistakes.nbytes


def learn(
    space: Space,
    rows: np.ndarray,
    evidence: Sequence[np.ndarray] | None,
    said: Said,
    fixed: Sequence[float | None],
) -> Guesses:
    """`rows` ascend, and hold the answered ones. `fixed` has the user's thresholds.

    `evidence` has, for each tag, what `evidence.of_words` gave for all rows.
    """
    chances = _logits(space, rows, evidence, said)
    thresholds = np.empty(len(chances), np.float32)
    doubt, mistakes = np.zeros((2, len(rows)), np.float32)
    answered = np.searchsorted(rows, said.rows)
    # A tag at a time, since its row then stays in the processor's cache.
    for tag, (own, votes) in enumerate(zip(chances, said.votes, strict=True)):
        np.clip(logistic.chances_of(own), _NEARLY_SURE, 1 - _NEARLY_SURE, out=own)
        own[answered[votes != 0]] = votes[votes != 0] > 0
        expected = float(own.sum())
        thresholds[tag] = fixed[tag] or best_threshold(own, expected)
        # One mistake costs a rare tag more of its F1 than it costs a common one.
        doubt += own * (1 - own) / max(expected, 1) ** _FOR_RARE_TAGS
        mistakes += abs((own >= thresholds[tag]) - own)
    return Guesses(chances, thresholds, doubt, mistakes)


def best_threshold(chances: np.ndarray, expected: float) -> float:
    """Half the highest F1 that can be expected. `expected` is the sum of the chances.

    Lipton, Elkan and Narayanaswamy, "Optimal thresholding of classifiers to maximize F1", 2014.
    """
    likely, threshold, earlier = chances[chances >= _LOWEST_THRESHOLD], _LOWEST_THRESHOLD, 0.0
    while threshold > earlier + 0.002:  # Each round gives a higher F1, and so keeps fewer.
        is_kept, earlier = likely >= threshold, threshold
        found = float(likely @ is_kept) / max(np.count_nonzero(is_kept) + expected, 1)
        threshold = max(found, threshold)
    return threshold


def _logits(
    space: Space, rows: np.ndarray, evidence: Sequence[np.ndarray] | None, said: Said
) -> np.ndarray:
    said, count = _fitted(said), len(said.votes)
    found = np.zeros((count, len(rows)), np.float32)
    offsets = np.full(count, _OFFSET_WITHOUT_WORDS if evidence is None else _OFFSET, np.float32)
    slopes = np.full(count, _SLOPE, np.float32)
    if len(said.rows):
        known = np.zeros(said.votes.shape, np.float32)
        if evidence is not None:
            known = np.array([each[said.rows] for each in evidence])
        basis = _basis(space, said)
        spread = _PROCESS_SPREAD_WITHOUT_WORDS if evidence is None else _PROCESS_SPREAD
        mixing, features = _features(space, basis, said.rows, spread)
        own = (evidence is not None) * _SLOPE_SPREAD * (known - _PIVOT)
        priors = offsets[:, None] + _SLOPE * known
        weights = logistic.fit(logistic.Design(own, features), priors, said.votes)
        steeper, shared = _SLOPE_SPREAD * weights[:, 0], weights[:, 1:] @ mixing
        slopes, offsets = slopes + steeper, offsets + shared[:, 0] - _PIVOT * steeper
        for some, columns in space.columns_in_chunks(space.graph_kernel, basis):
            start, stop = np.searchsorted(rows, [some[0], some[-1] + 1])
            if stop - start < len(some):
                columns = columns[:, np.searchsorted(some, rows[start:stop])]
            np.matmul(shared[:, 1:], columns, out=found[:, start:stop])
    wanted = slice(None) if len(rows) == len(space) else rows
    for tag, logits in enumerate(found):
        logits += offsets[tag] + (0 if evidence is None else slopes[tag] * evidence[tag][wanted])
    return found


def _features(
    space: Space, basis: Examples, rows: np.ndarray, spread: float
) -> tuple[np.ndarray, np.ndarray]:
    """Orthogonal features of the rows, and the matrix that makes them from 1 and the kernel."""
    plain = np.vstack([np.ones(len(rows)), space.columns(space.graph_kernel, basis, rows)])
    mixing = np.zeros((len(plain), len(plain)))
    mixing[0, 0], mixing[1:, 1:] = _OFFSET_SPREAD, spread * whitening(space.graph_kernel, basis)
    features = mixing @ plain
    turn = np.linalg.eigh(features @ features.T)[1].T
    return (turn @ mixing).astype(np.float32), (turn @ features).astype(np.float32)


def _fitted(said: Said) -> Said:
    """The latest answers, and a sample of the earlier ones."""
    every = np.flatnonzero(said.votes.any(axis=0))
    earlier = every[:-_LATEST]
    earlier = earlier[np.sort(np.argsort(draws_of(said.rows[earlier]), kind="stable")[:_EARLIER])]
    kept = np.concatenate([earlier, every[-_LATEST:]])
    return Said(said.rows[kept], said.votes[:, kept])


def _basis(space: Space, said: Said) -> Examples:
    """Of many answers, equally many of each tag. A picture stands for the rarest that it has."""
    has = said.votes > 0
    rarest = np.where(has, has.sum(axis=1, keepdims=True), np.inf).argmin(axis=0)
    groups = np.where(has.any(axis=0), rarest, -1)
    return space.rows(said.rows[drawn_evenly(groups, draws_of(said.rows), LARGEST_BASIS)])
