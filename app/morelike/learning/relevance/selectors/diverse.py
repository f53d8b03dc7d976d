"""Ask about pictures near the boundary and unlike each other. APAL's baseline SVM_al^div.

Brinker, "Incorporating diversity in active learning with support vector machines", 2003.
"""

import numpy as np

from morelike.learning.geometry.angles import kernel_angle
from morelike.learning.geometry.space import squared_distances
from morelike.learning.relevance import svm
from morelike.learning.relevance.feedback import Round, after_nearest_neighbours


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    def cosines(row: int) -> np.ndarray:
        """K(x, x) is 1, so the kernel is the cosine."""
        return svm.of(round).kernel(round.space.column(squared_distances, row)[round.candidates])

    nearest = np.zeros(len(round.candidates))
    for row in round.feedback.rows[round.trained_on :]:  # This batch's picks so far.
        nearest = np.maximum(nearest, cosines(row))
    margins = abs(round.batch_scores()[round.candidates])
    picks = kernel_angle(margins, lambda at: cosines(round.candidates[at]), round.size, nearest)
    return round.candidates[picks]
