"""Find more: ask about the best-scored pictures. It shows more matches, but learns far less."""

import numpy as np

from morelike.learning.feedback import Round


def select(round: Round) -> np.ndarray:
    return round.best(round.model().scores[round.candidates])
