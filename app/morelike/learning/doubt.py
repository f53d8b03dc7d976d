"""The `auto` selector: ask what settles the most doubt.

The criterion is the variance reduction of Cohn, "Neural network exploration using optimal
experiment design", 1996, aimed at the pictures whose side of the boundary is still open.
"""

import numpy as np
from scipy.special import ndtr

from morelike.learning.feedback import Round
from morelike.learning.gaussian_process import RIDGE, Posterior

_TARGETS = 400
_SHORTLIST = 100


def select(round: Round) -> np.ndarray:
    model, candidates = round.model(), round.candidates
    assert isinstance(model, Posterior), "this selector needs the auto learner"
    spread = 0.5 * np.sqrt(model.variances()[candidates] + RIDGE)
    wrong_side = ndtr(-abs(model.scores[candidates]) / spread)
    doubt = np.maximum(wrong_side * (1 - wrong_side), 1e-300)

    drawn = round.random().choice(len(candidates), _TARGETS, p=doubt / doubt.sum())
    most_doubtful = np.argsort(-doubt, kind="stable")[: max(_SHORTLIST, round.size)]
    shortlist = np.union1d(drawn[:_SHORTLIST], most_doubtful)
    rows = candidates[shortlist]
    # The square part on the left is the shortlist against itself; the targets follow.
    covariance = model.covariances(round.space, rows, np.concatenate([rows, candidates[drawn]]))
    covariance = covariance.astype(float)

    picks: list[int] = []
    for _ in range(round.size):
        noisy_variance = np.maximum(covariance.diagonal(), 0) + RIDGE
        gain = doubt[shortlist] * np.square(covariance[:, len(rows) :]).sum(axis=1) / noisy_variance
        gain[picks] = -1
        pick = int(np.argmax(gain))
        picks.append(pick)
        # Covariances do not depend on the answer, so the next pick can allow for this one.
        covariance -= np.outer(covariance[:, pick], covariance[pick]) / noisy_variance[pick]
    return rows[picks]
