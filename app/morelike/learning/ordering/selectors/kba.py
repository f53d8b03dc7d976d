"""KBA (kernel-based angle) makes a batch diverse for three baselines. See geometry/angles.py."""

import numpy as np

from morelike.learning.geometry.angles import kernel_angle
from morelike.learning.geometry.structure import to_unit_length
from morelike.learning.ordering.ranker import Picks, Round


def diverse_picks(round: Round, candidates: np.ndarray, costs: np.ndarray) -> Picks:
    """Use a linear kernel, as the ranker does. Costs are rescaled to [0, 1], like the cosines."""
    directions = to_unit_length(round.features(candidates))
    costs = (costs - costs.min()) / (np.ptp(costs) or 1)
    size = min(round.batch_size, len(candidates))
    return Picks(candidates[kernel_angle(costs, lambda at: directions @ directions[at], size)])
