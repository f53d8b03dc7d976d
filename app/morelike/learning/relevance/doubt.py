"""The `auto` selector: ask what settles the most doubt.

The criterion is the variance reduction of Cohn, "Neural network exploration using optimal
experiment design", 1996, aimed at the pictures whose side of the boundary is still open.
"""

import numpy as np
from scipy.special import ndtr

from morelike.learning.geometry.sorting import first
from morelike.learning.relevance.feedback import Round
from morelike.learning.relevance.gaussian_process import LEAN, RIDGE, Posterior

_TARGETS = 400
_SHORTLIST = 100
_SPREAD = 0.45  # Of the model's own deviation, which overstates how far scores will move.
# Of an answer to come. With the learner's larger ridge, a grid would repeat its own questions.
_NOISE = 0.05
_MOST_CANDIDATES = 20_000


def select(round: Round) -> np.ndarray:
    model, space, candidates = round.model(), round.space, round.candidates
    assert isinstance(model, Posterior), "this selector needs the auto learner"
    margins = abs(model.scores - LEAN)
    if len(candidates) > _MOST_CANDIDATES:  # Far from the boundary, there is no doubt.
        nearest = np.argpartition(margins[candidates], _MOST_CANDIDATES)
        candidates = candidates[np.sort(nearest[:_MOST_CANDIDATES])]
    explained = model.explained(space, candidates)
    variances = np.maximum(1 - np.einsum("kn,kn->n", explained, explained), 0)
    wrong_side = ndtr(-margins[candidates] / (_SPREAD * np.sqrt(variances + RIDGE)))
    doubt = np.maximum(wrong_side * (1 - wrong_side), 1e-300)
    drawn = round.random().choice(len(candidates), _TARGETS, p=doubt / doubt.sum())
    shortlist = np.union1d(drawn[:_SHORTLIST], first([-doubt], max(_SHORTLIST, round.size)))
    targets, draws = np.unique(drawn, return_counts=True)

    # The square part on the left is the shortlist against itself; the targets follow.
    rows, both = candidates[shortlist], np.concatenate([shortlist, targets])
    points = space.rows(candidates[both]).points
    covariance = space.graph_kernel(points[: len(rows)], points).astype(float)
    covariance -= explained[:, shortlist].T @ explained[:, both]
    picks: list[int] = []
    for _ in range(round.size):
        noisy_variance = np.maximum(covariance.diagonal(), 0) + _NOISE
        gain = doubt[shortlist] * (np.square(covariance[:, len(rows) :]) @ draws) / noisy_variance
        gain[picks] = -1
        pick = int(np.argmax(gain))
        picks.append(pick)
        # Covariances do not depend on the answer, so the next pick can allow for this one.
        covariance -= np.outer(covariance[:, pick], covariance[pick]) / noisy_variance[pick]
    return rows[picks]
