"""MVS+KBA: asks about pictures that form a pair nearest the hyperplane, halving the version space.

Brinker, "Incorporating diversity in active learning with support vector machines", 2003.
"""

import numpy as np

from morelike.learning.ordering.ranker import Picks, Round
from morelike.learning.ordering.selectors.expected_gradient import gradients_of
from morelike.learning.ordering.selectors.kba import diverse_picks


def choose(round: Round, candidates: np.ndarray) -> Picks:
    gradients, _ = gradients_of(round, candidates)
    return diverse_picks(round, candidates, abs(gradients.margins).min(axis=1))
