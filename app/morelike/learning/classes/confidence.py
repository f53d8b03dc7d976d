"""Turns a picture's scores into the chance that its best class is right.

It is a logistic model, after Platt, "Probabilistic outputs for support vector machines", 1999. Its
slope is fixed, since the questions are chosen near the boundaries and say little about the rest.
"""

import bisect
from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.classes.labels import Labels
from morelike.learning.classes.name_prior import Names

_SHARPNESS = 7.0
_SHIFT = 0.15
_TROUBLE_WEIGHT = 1.5
_SHIFTS = np.linspace(-10, 10, 2001)
_SURPRISE_PRECISION = 2.0  # It keeps a few answers from moving every confidence far.
_SURPRISE_AN_ANSWER = 0.001  # The most that counts, if names were weighed on the same answers.
_UNKNOWN_ODDS = 0.13  # Before any answer. They fall as each class gets more answers.


@dataclass(frozen=True)
class Calibration:
    shifts: np.ndarray  # (k + 1,), added to the log odds of each class's guesses.
    unknown: float  # The odds of a mistake that no score shows.

    def confidence(self, scores: np.ndarray, best: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-_log_odds(scores, best) - self.shifts[best]) + self.unknown)


def calibrate(labels: Labels, left_out: np.ndarray, names: Names | None) -> Calibration:
    """`left_out`, of shape (m, k + 1), has the scores that the other answers give each answer."""
    answers, count = labels.answers, len(labels.rows)
    used = np.count_nonzero(answers)

    # A class whose answers are hard to predict is likely to be guessed wrongly too.
    misses = scipy.special.expit(-_log_odds(left_out, labels.classes))
    trouble = np.bincount(labels.classes, misses, len(answers))
    shifts = _SHIFT - _TROUBLE_WEIGHT * np.log((trouble + 1) / (trouble.sum() / max(used, 1) + 1))

    fair = answers[labels.classes] > 1  # A class's only answer cannot be predicted.
    surprise = _surprise(left_out[fair], labels.classes[fair])
    if names is not None and names.are_trusted:
        surprise = min(surprise, _SURPRISE_AN_ANSWER * count)

    unknown = _UNKNOWN_ODDS * labels.count / (labels.count + count)
    names_sort = names is not None and labels.count > 1 and (count < 2 or names.are_trusted)
    if used < 2 and not names_sort:  # Then nothing tells one class from another yet.
        unknown = max(labels.count - 1, 1)
    return Calibration((shifts + surprise).astype(np.float32), unknown)


def _surprise(left_out: np.ndarray, classes: np.ndarray) -> float:
    """The likeliest shift of the log odds, given how often the answers were predicted rightly."""
    best = left_out.argmax(axis=1)
    log_odds, right = _log_odds(left_out, best), np.sum(best == classes)

    def expected(shift: float) -> float:
        return scipy.special.expit(log_odds + shift).sum() + _SURPRISE_PRECISION * shift

    return _SHIFTS[bisect.bisect_left(_SHIFTS, right, hi=len(_SHIFTS) - 1, key=expected)]


def _log_odds(scores: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Of one class for each picture against all its others, by a softmax."""
    each, powers = np.arange(len(scores)), np.exp(_SHARPNESS * scores)
    powers[each, chosen] = 0
    return _SHARPNESS * scores[each, chosen] - np.log(powers.sum(axis=1))
