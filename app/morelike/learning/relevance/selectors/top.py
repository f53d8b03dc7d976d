"""Find more: ask about the best-scored pictures. It shows more matches, but learns far less."""

import numpy as np

from morelike.learning.relevance.constraints import log_chance_of_relevance
from morelike.learning.relevance.feedback import Round


def select(round: Round) -> np.ndarray:
    merit = round.model().scores
    if round.constraint_fit is not None:
        merit = log_chance_of_relevance(merit) + round.constraint_fit
    return round.best(merit[round.candidates])
