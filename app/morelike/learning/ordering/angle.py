"""KBA, the kernel-based angle that three of DEGAL's baselines share (see ../diverse.py)."""

import numpy as np

from morelike.learning.geometry.angles import kernel_angle
from morelike.learning.geometry.structure import to_unit_length
from morelike.learning.ordering.ranker import Picks, Round


def diverse_picks(round: Round, candidates: np.ndarray, costs: np.ndarray) -> Picks:
    """The ranker is linear, so the kernel is too. Costs are put on the cosines' scale, 0 to 1."""
    directions = to_unit_length(round.features(candidates))
    costs = (costs - costs.min()) / (np.ptp(costs) or 1)
    size = min(round.batch_size, len(candidates))
    return Picks(candidates[kernel_angle(costs, lambda at: directions @ directions[at], size)])
