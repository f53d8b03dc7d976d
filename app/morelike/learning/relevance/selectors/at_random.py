"""Ask about random pictures: what any selector has to beat."""

import numpy as np

from morelike.learning.relevance.feedback import Round, after_nearest_neighbours


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    return round.random().choice(round.candidates, round.size, replace=False)
