"""Turns a picture's scores into the chance that its best class is right.

It is a logistic model, after Platt, "Probabilistic outputs for support vector machines", 1999. Its
slope is fixed, since the questions are chosen near the boundaries and say little about the rest.
That slope is too steep where the vectors hardly show the classes. So the model is mixed with blind
guessing, by the share of the answers that the scores do not explain.
"""

import bisect
from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.classes.labels import Labels
from morelike.learning.classes.name_prior import Names

_SHARPNESS = 7.0
_BASE_SHIFT = 0.15
_TROUBLE_WEIGHT = 1.5
_SHIFTS = np.linspace(-10, 10, 2001)
_SHIFT_PRECISION = 2.0  # It keeps a few answers from moving every confidence far.
# Trusted names were weighed on the same answers, which flatters them. So the shift is then capped.
_MOST_SHIFT_PER_ANSWER = 0.001
_UNKNOWN_ODDS = 0.13  # Before any answer. They fall as each class gets more answers.
_NOISE_SHARES = np.linspace(0, 1, 21)
_NOISE_PENALTY = 1.5  # Minus the log prior of a share of 1. Without evidence, the share stays 0.


@dataclass(frozen=True)
class Calibration:
    shifts: np.ndarray  # (k + 1,), added to the log odds of each class's guesses.
    unknown: float  # The odds of a mistake that no score shows.
    noise: float  # The share of pictures whose class has nothing to do with their scores.
    blind: float  # The chance that a blind guess is right.

    def confidence(self, scores: np.ndarray, best: np.ndarray) -> np.ndarray:
        chance = 1 / (1 + np.exp(-_log_odds(scores, best) - self.shifts[best]) + self.unknown)
        return chance - self.noise * np.maximum(chance - self.blind, 0)


def calibrate(labels: Labels, left_out: np.ndarray, names: Names | None) -> Calibration:
    """`left_out`, of shape (m, k + 1), has the scores that the other answers give each answer."""
    answers, count = labels.answers, len(labels.rows)
    used = int(np.count_nonzero(answers))
    blind = 1 / max(used, 1)

    # A class whose answers are hard to predict is likely to be guessed wrongly too.
    misses = scipy.special.expit(-_log_odds(left_out, labels.classes))
    trouble = np.bincount(labels.classes, misses, len(answers))
    shifts = _BASE_SHIFT - _TROUBLE_WEIGHT * np.log((trouble + 1) / (trouble.sum() * blind + 1))

    fair = answers[labels.classes] > 1  # A class's only answer cannot be predicted.
    shift = _likeliest_shift(left_out[fair], labels.classes[fair])
    if names is not None and names.are_trusted:
        shift = min(shift, _MOST_SHIFT_PER_ANSWER * count)

    unknown = _UNKNOWN_ODDS * labels.count / (labels.count + count)
    names_sort = names is not None and labels.count > 1 and (count < 2 or names.are_trusted)
    if used < 2 and not names_sort:  # Then nothing tells one class from another yet.
        unknown = max(labels.count - 1, 1)
    noise = _noise(np.where(answers > 0, left_out[fair], -np.inf), labels.classes[fair], blind)
    return Calibration((shifts + shift).astype(np.float32), unknown, noise, blind)


def _noise(left_out: np.ndarray, classes: np.ndarray, blind: float) -> float:
    """The likeliest share of the answers that are no better predicted than by a blind guess.

    A question is chosen because its two best scores are close, so which of those wins says little,
    and they count as tied. So with only two classes in use, the share is 0.
    """
    chances = scipy.special.softmax(_SHARPNESS * left_out.astype(float), axis=1)
    own, best_two = chances[np.arange(len(classes)), classes], np.sort(chances)[:, -2:]
    own = np.where(own >= best_two[:, 0], best_two.mean(axis=1), own)
    evidence = np.log(own + _NOISE_SHARES[:, None] * (blind - own)).sum(axis=1)
    return float(_NOISE_SHARES[np.argmax(evidence - _NOISE_PENALTY * _NOISE_SHARES)])


def _likeliest_shift(left_out: np.ndarray, classes: np.ndarray) -> float:
    """The likeliest shift of the log odds, given how often the answers were predicted rightly."""
    best = left_out.argmax(axis=1)
    log_odds, right = _log_odds(left_out, best), np.sum(best == classes)

    def expected(shift: float) -> float:
        return scipy.special.expit(log_odds + shift).sum() + _SHIFT_PRECISION * shift

    return _SHIFTS[bisect.bisect_left(_SHIFTS, right, hi=len(_SHIFTS) - 1, key=expected)]


def _log_odds(scores: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Of one class for each picture against all its others, by a softmax."""
    each, powers = np.arange(len(scores)), np.exp(_SHARPNESS * scores)
    powers[each, chosen] = 0
    return _SHARPNESS * scores[each, chosen] - np.log(powers.sum(axis=1))
