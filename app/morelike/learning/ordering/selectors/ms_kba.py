"""MS+KBA: margin sampling. Asks about pictures whose two likeliest levels are closest to a tie.

Scheffer, Decomain and Wrobel, "Active hidden Markov models for information extraction", 2001.
"""

import numpy as np

from morelike.learning.ordering.ranker import Picks, Round
from morelike.learning.ordering.selectors.kba import diverse_picks
from morelike.learning.ordering.selectors.levels import levels_of


def choose(round: Round, candidates: np.ndarray) -> Picks:
    chances = np.sort(levels_of(round).chances(round.ranker.scores[candidates]), axis=1)
    return diverse_picks(round, candidates, chances[:, -1] - chances[:, -2:-1].sum(axis=1))
