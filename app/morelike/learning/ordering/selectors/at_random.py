"""Random questions: a baseline, an unbiased check, and the first questions of other selectors."""

import numpy as np

from morelike.learning.ordering.ranker import Picks, Round, sample


def pictures(round: Round) -> Picks:
    return Picks(sample(round.random(), round.ungraded(), round.batch_size))


def pairs(round: Round) -> Picks:
    random = round.random()
    rows = rows_with_open_pairs(round, random, 4 * round.batch_size)
    a, b = np.nonzero(np.triu(round.is_open(rows[:, None], rows[None, :])))
    drawn = np.column_stack([rows[a], rows[b]])[random.permutation(len(a))]
    return Picks(drawn[: round.batch_size])


def rows_with_open_pairs(round: Round, random: np.random.Generator, number: int) -> np.ndarray:
    """Sample `number` rows of the pool, or more until they hold a batch of unasked pairs."""
    shuffled = random.permutation(round.pool)
    while True:
        rows = shuffled[:number]
        open_pairs = round.is_open(rows[:, None], rows[None, :]).sum() // 2
        if open_pairs >= round.batch_size or number >= len(shuffled):
            return rows
        number *= 2
