"""APAL: batch-mode active learning by asymmetric propagation.

Niu, Cheng, Bai and Lu, "Asymmetric propagation based batch mode active learning for image
retrieval", Signal Processing, 2013.

Equation numbers are the paper's.
"""

import numpy as np
import scipy

from morelike.learning.geometry.space import squared_distances
from morelike.learning.geometry.structure import Points, sample_of
from morelike.learning.relevance import svm
from morelike.learning.relevance.feedback import Round, after_nearest_neighbours

_BETA = 0.9
_DENSITY_SAMPLE = 1000


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    feedback = round.feedback
    # The learner is trained once a batch. Answers given since then are only propagated.
    trained_on, scores = round.trained_on, round.batch_scores()
    p = scipy.special.expit(scores)  # (1)
    predicted = scores > 0
    for row, vote in zip(feedback.rows[trained_on:], feedback.votes[trained_on:], strict=True):
        p = propagate(round, p, row, answer=(vote + 1) / 2, predicted=predicted[row])

    batch, barred = list[int](), np.full(len(p), np.inf)
    barred[round.candidates] = 0
    for _ in range(round.size):
        for row in batch[-1:]:
            # The paper waits for each answer. To fill a whole batch, use the predicted one instead.
            p = propagate(round, p, row, answer=float(predicted[row]), predicted=predicted[row])
        batch.append(int(np.argmin(abs(p - 0.5) + barred)))  # (2)
        barred[batch[-1]] = np.inf
    return np.array(batch)


def propagate(round: Round, p: np.ndarray, row: int, answer: float, predicted: bool) -> np.ndarray:
    """Update every row's probability of relevance `p`, given the `answer` (0 to 1) for `row`."""
    surprise = abs(answer - predicted)

    def weights() -> np.ndarray:
        # An unexpected answer spreads less far, so that its neighbours stay worth asking about.
        alpha = _BETA**surprise / density(round, row)  # (10)
        # Unlike in the paper, distances are divided by their mean. Otherwise every weight would
        # underflow to 0 on long vectors, because α does not scale with them.
        return np.exp(-round.space.column(squared_distances, row) / alpha)  # (6)

    # The batch that follows an answer holds mostly the same pictures as the one before it.
    key = (propagate, svm.of(round), row, surprise)
    return p + (answer - p[row]) * round.space.cached(key, weights)  # (5)


def density(round: Round, row: int) -> float:
    """(8), with the SVM's kernel, over a sample of the pictures."""
    space, machine = round.space, svm.of(round)
    point = space.rows(np.array([row])).points
    if machine == svm.learn:  # The sample and its peak were stored when the space was prepared.
        return float(space.structure.density(point)[0])

    def sums(points: Points) -> np.ndarray:
        return machine.kernel(squared_distances(points, sample)).sum(axis=1)

    sample = space.cached(
        "density sample", lambda: space.rows(sample_of(space.live, _DENSITY_SAMPLE)).points
    )
    peak = space.cached(("densities", machine), lambda: sums(sample)).max()
    return float(np.clip(sums(point)[0] / peak, 1e-12, 1))
