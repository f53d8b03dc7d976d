"""Predicts a picture's level from its score, with a Gaussian for each level (see degal.py)."""

from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.ordering.ranker import Round

_QUANTILES = 5
# A floor, as a share of the deviation of all scores: a level with one picture would have 0.
_LEAST_SPREAD = 0.05


@dataclass(frozen=True)
class Levels:
    counts: np.ndarray  # (l,) labelled pictures
    means: np.ndarray  # (l,)
    spreads: np.ndarray  # (l,)

    def log_densities(self, scores: np.ndarray) -> np.ndarray:
        return -0.5 * ((scores[:, None] - self.means) / self.spreads) ** 2 - np.log(self.spreads)

    def chances(self, scores: np.ndarray) -> np.ndarray:
        return scipy.special.softmax(self.log_densities(scores), axis=1)

    def predict(self, scores: np.ndarray) -> np.ndarray:
        return self.log_densities(scores).argmax(axis=1)


def fit_levels(scores: np.ndarray, levels: np.ndarray) -> Levels:
    _, which, counts = np.unique(levels, return_inverse=True, return_counts=True)
    means = np.bincount(which, scores) / counts
    spreads = np.sqrt(np.bincount(which, (scores - means[which]) ** 2) / counts)
    return Levels(counts, means, np.maximum(spreads, max(_LEAST_SPREAD * scores.std(), 1e-9)))


def levels_of(round: Round) -> Levels:
    """Fit levels to the grades or, unless most answers are grades, to quantiles of the score."""
    scores, judgements = round.ranker.scores, round.judgements
    if _is_graded(round):
        rows, levels = judgements.levels()
        return fit_levels(scores[rows], np.round(levels))
    edges = np.quantile(scores[round.pool], np.arange(1, _QUANTILES) / _QUANTILES)
    quantiles = fit_levels(scores[round.pool], np.searchsorted(edges, scores[round.pool]))
    labelled = quantiles.predict(scores[np.unique(judgements.rows)])
    counts = np.bincount(labelled, minlength=len(quantiles.counts))
    return Levels(counts, quantiles.means, quantiles.spreads)


def labelled_levels(round: Round, levels: Levels, rows: np.ndarray) -> np.ndarray:
    """Each row's index into `levels`: from its grade if it has one, else from its score."""
    places = levels.predict(round.ranker.scores[rows])
    if _is_graded(round):
        graded, given = round.judgements.levels()
        known = np.isin(rows, graded)
        by_grade = np.unique(np.round(given), return_inverse=True)[1]
        places[known] = by_grade[np.searchsorted(graded, rows[known])]
    return places


def _is_graded(round: Round) -> bool:
    return bool(round.judgements.is_grade.mean() > 0.5)
