"""Makes a Selector, which also picks pairs, from a method that picks only pictures, like DEGAL."""

from collections.abc import Callable

import numpy as np

from morelike.learning.ordering.ranker import Picks, Round, Selector, sample
from morelike.learning.ordering.selectors import at_random
from morelike.learning.ordering.selectors.expected_gradient import gradients_of

_LARGEST_POOL = 5000

# Chooses among candidate rows. It is called only once an ordered pair exists.
Choose = Callable[[Round, np.ndarray], Picks]


def selector_from(choose: Choose) -> Selector:
    def among(round: Round, candidates: np.ndarray) -> Picks:
        return choose(round, np.sort(sample(round.random(), candidates, _LARGEST_POOL)))

    def pictures(round: Round) -> Picks:
        if not round.judgements.has_order or len(round.ungraded()) == 0:
            return at_random.pictures(round)
        return among(round, round.ungraded())

    def pairs(round: Round) -> Picks:
        """Pair each chosen picture with the labelled picture that contributes most to its Ψ."""
        unseen = np.setdiff1d(round.ungraded(), round.compared)
        if not round.judgements.has_order or len(unseen) < round.batch_size:
            return at_random.pairs(round)
        picks = among(round, unseen)
        gradients, labelled = gradients_of(round, picks.rows)
        usable = np.isin(labelled, round.pool)
        if not usable.any():
            return at_random.pairs(round)
        partners = labelled[np.argmax(np.where(usable, gradients.terms, -1), axis=1)]
        # Shuffle each pair, or the new picture would always be shown on the same side.
        sides = round.random().permuted(np.column_stack([picks.rows, partners]), axis=1)
        return Picks(sides, picks.set_aside)

    return Selector(pictures, pairs)
