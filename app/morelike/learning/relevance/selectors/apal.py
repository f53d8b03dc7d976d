"""APAL: batch-mode active learning by asymmetric propagation.

Niu, Cheng, Bai and Lu, "Asymmetric propagation based batch mode active learning for image
retrieval", Signal Processing, 2013.

Equation numbers are the paper's.
"""

import numpy as np
import scipy

from morelike.learning.geometry.space import Space, squared_distances
from morelike.learning.relevance.feedback import Round, after_nearest_neighbours

_BETA = 0.9


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    space, feedback = round.space, round.feedback
    # The learner is trained once a batch. Answers given since then are only propagated.
    trained_on, scores = round.trained_on, round.batch_scores()
    p = scipy.special.expit(scores)  # (1)
    predicted = scores > 0
    for row, vote in zip(feedback.rows[trained_on:], feedback.votes[trained_on:], strict=True):
        p = propagate(space, p, row, answer=(vote + 1) / 2, predicted=predicted[row])

    batch, remaining = [], round.candidates
    for _ in range(round.size):
        row = remaining[np.argmin(abs(p[remaining] - 0.5))]  # (2)
        batch.append(row)
        remaining = remaining[remaining != row]
        # The paper waits for each answer. To fill a whole batch, use the predicted answer instead.
        p = propagate(space, p, row, answer=float(predicted[row]), predicted=predicted[row])
    return np.array(batch)


def propagate(space: Space, p: np.ndarray, row: int, answer: float, predicted: bool) -> np.ndarray:
    """Update every row's probability of relevance `p`, given the `answer` (0 to 1) for `row`."""
    example = space.rows(np.array([row]))
    # An unexpected answer spreads less far, so that its neighbours stay worth asking about.
    alpha = _BETA ** abs(answer - predicted) / space.structure.density(example.points)[0]  # (10)
    # Unlike in the paper, distances are divided by their mean b. Otherwise every weight would
    # underflow to 0 on long vectors, because α does not scale with them.
    weights = np.exp(-space.column(squared_distances, row) / alpha)  # (6)
    return p + (answer - p[row]) * weights  # (5)
