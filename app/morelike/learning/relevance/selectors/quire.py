"""QUIRE: informative and representative, by the min-max view of active learning.

Huang, Jin and Zhou, "Active learning by querying informative and representative examples", 2010.

It asks the s with the least max over y_s of min over the other open labels of yᵀ (K + λI)⁻¹ y. By
the Schur complement that is a constant + (1 + |μ_s|)² / v_s, where μ and v are kernel ridge
regression's mean and variance. So it is exact on the whole collection, and needs no pool.
"""

import numpy as np

from morelike.errors import Conflict
from morelike.learning.geometry.space import Examples, squared_distances
from morelike.learning.relevance import svm
from morelike.learning.relevance.feedback import Round, after_nearest_neighbours

LAMBDA = 1.0
# It holds a number for each answer and picture, and its time grows with the square of the answers.
_MOST_ANSWERS, _MOST_VALUES = 1000, 30_000_000


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    most = min(_MOST_ANSWERS, _MOST_VALUES // len(round.candidates))
    if (answers := len(round.feedback.rows)) > most:
        raise Conflict(
            f"Among this many pictures, quire takes up to {most:,} answers, and the search has "
            f"{answers:,}. Choose another selector."
        )
    kernel = svm.of(round).kernel

    def columns(examples: Examples) -> np.ndarray:
        return kernel(round.space.columns(squared_distances, examples, round.candidates))

    examples, votes = round.feedback.examples(round.space)
    known = kernel(squared_distances(examples.points, examples.points))
    factor = np.linalg.inv(np.linalg.cholesky(known + LAMBDA * np.eye(len(votes))))
    explained = factor @ columns(examples)
    mean = (factor @ votes) @ explained

    picks: list[int] = []
    for _ in range(round.size):
        variance = 1 + LAMBDA - np.square(explained).sum(axis=0)
        worst_case = (1 + abs(mean)) ** 2 / np.maximum(variance, LAMBDA)
        worst_case[picks] = np.inf
        picks.append(pick := int(np.argmin(worst_case)))
        # QUIRE waits for each answer. To fill a whole batch, use the predicted answer instead.
        column = columns(round.space.rows(round.candidates[[pick]]))[0]
        link = (column - explained[:, pick] @ explained) / np.sqrt(variance[pick])
        mean = mean + link * (np.sign(mean[pick]) - mean[pick]) / np.sqrt(variance[pick])
        explained = np.vstack([explained, link])
    return round.candidates[picks]
