"""EGL+KBA: the expected length of the whole gradient, over the levels that a picture may get.

DEGAL's Ψ differs: it adds up the lengths of the pairs' separate gradients.
"""

import numpy as np

from morelike.learning.ordering.ranker import Picks, Round
from morelike.learning.ordering.selectors.expected_gradient import gradients_of
from morelike.learning.ordering.selectors.kba import diverse_picks
from morelike.learning.ordering.selectors.levels import labelled_levels, levels_of


def choose(round: Round, candidates: np.ndarray) -> Picks:
    gradients, labelled = gradients_of(round, candidates)
    levels = levels_of(round)
    known_levels = labelled_levels(round, levels, labelled)
    expected = np.zeros(len(candidates))
    for level, chance in enumerate(levels.chances(round.ranker.scores[candidates]).T):
        expected += chance * gradients.length_given(np.sign(known_levels - level))
    return diverse_picks(round, candidates, -expected)
