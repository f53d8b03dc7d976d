"""Entropy-QBC: the pictures on whose level a bagged committee of rankers most disagrees.

Tuia, Ratle, Pacifici, Kanevski and Emery, "Active learning methods for remote sensing image
classification", 2009.
"""

import numpy as np
import scipy

from morelike.learning.ordering.judgements import pairs_of
from morelike.learning.ordering.newton import Problem, in_own_span, solve
from morelike.learning.ordering.ranker import Picks, Round
from morelike.learning.ordering.selectors.levels import fit_levels, labelled_levels, levels_of

_MEMBERS = 8
_BAG_SHARE = 0.75
_C = 1.0


def choose(round: Round, candidates: np.ndarray) -> Picks:
    random, pairs, levels = round.random(), pairs_of(round.judgements), levels_of(round)
    known_levels = labelled_levels(round, levels, pairs.rows)
    labelled, basis = in_own_span(round.features(pairs.rows))
    asked = round.features(candidates) @ basis
    stretch = 1 / np.maximum(pairs.lengths(labelled), 1e-6)
    whole = Problem(labelled, pairs, stretch, np.zeros(len(labelled)))

    votes, w = np.zeros((len(candidates), len(levels.counts))), None
    for _ in range(_MEMBERS):
        bag = random.permutation(len(labelled)) < _BAG_SHARE * len(labelled)
        w = solve(whole.only(bag[pairs.first] & bag[pairs.second]), _C, w)
        member = fit_levels(labelled[bag] @ w, known_levels[bag])
        votes[np.arange(len(asked)), np.unique(known_levels[bag])[member.predict(asked @ w)]] += 1
    # Break ties at random: they are common with so few voters, and rows are ordered by folder.
    order = np.lexsort(
        [random.random(len(votes)), -scipy.special.entr(votes / _MEMBERS).sum(axis=1).round(9)]
    )
    return Picks(candidates[order[: round.batch_size]])
