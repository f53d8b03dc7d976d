"""Margin sampling, fitted again after each answer. APAL's baseline "one-by-one"."""

import numpy as np

from morelike.learning.relevance.feedback import Round, after_nearest_neighbours


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    return round.best(-abs(round.model().scores[round.candidates]))
