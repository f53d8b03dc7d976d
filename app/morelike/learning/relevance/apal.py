"""APAL: batch-mode active learning by asymmetric propagation.

Niu, Cheng, Bai and Lu, "Asymmetric propagation based batch mode active learning for image
retrieval", Signal Processing, 2013.

Equation numbers are the paper's.
"""

import numpy as np
from scipy.special import expit

from morelike.learning.geometry.space import Space, squared_distances
from morelike.learning.relevance.feedback import Round, after_nearest_neighbours

_BETA = 0.9


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    space, feedback = round.space, round.feedback
    # The learner is trained once a batch. Answers given since then are only propagated.
    trained_on, scores = round.trained_on, round.batch_scores()
    p = expit(scores)  # (1)
    predicted = scores > 0
    for row, vote in zip(feedback.rows[trained_on:], feedback.votes[trained_on:], strict=True):
        p = propagate(space, p, row, answer=(vote + 1) / 2, predicted=predicted[row])

    batch, remaining = [], round.candidates
    for _ in range(round.size):
        row = remaining[np.argmin(abs(p[remaining] - 0.5))]  # (2)
        batch.append(row)
        remaining = remaining[remaining != row]
        # The paper waits for each answer. For a whole batch, the prediction stands in for it.
        p = propagate(space, p, row, answer=float(predicted[row]), predicted=predicted[row])
    return np.array(batch)


def propagate(space: Space, p: np.ndarray, row: int, answer: float, predicted: bool) -> np.ndarray:
    """Every row's chance of being relevant, once `row` has the `answer`, from 0 to 1."""
    example = space.rows(np.array([row]))
    # A surprise travels less far, so its surroundings stay worth asking about.
    alpha = _BETA ** abs(answer - predicted) / space.structure.density(example.points)[0]  # (10)
    # Distances come divided by b. The paper's α has no unit, and on long vectors every weight
    # would underflow to 0.
    weights = np.exp(-space.column(squared_distances, row) / alpha)  # (6)
    return p + (answer - p[row]) * weights  # (5)
