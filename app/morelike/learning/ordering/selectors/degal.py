"""DEGAL: diverse expected gradient active learning.

You, Wang and Tao, "Diverse expected gradient active learning for relative attributes", IEEE
Transactions on Image Processing, 2014. Step numbers are those of its two algorithms.
"""

from collections.abc import Sequence

import numpy as np

from morelike.learning.geometry.sorting import first_of_each
from morelike.learning.geometry.structure import to_unit_length
from morelike.learning.ordering.ranker import NO_ROWS, Picks, Round
from morelike.learning.ordering.selectors.expected_gradient import gradients_of
from morelike.learning.ordering.selectors.levels import levels_of

ALPHA = np.pi / 4
KAPPA = 5
_EPSILON = np.pi / 36
_SHORTLIST_FACTOR = 5  # K′ = 5K; the paper does not state it.
_ROUNDS_IN_BACKUP = 20
_REFILLS = 5


def choose(round: Round, candidates: np.ndarray, alpha: float = ALPHA, kappa: int = KAPPA) -> Picks:
    """Algorithm 2, which calls Algorithm 1.

    Balancing can reject a whole batch, but a user must always get a question. So Algorithm 1 is
    repeated for the empty places. Any that remain go to set-aside pictures, then others by Ψ.
    """
    size = min(round.batch_size, len(candidates))
    gradients, _ = gradients_of(round, candidates)
    by_psi = np.argsort(-gradients.informativeness(), kind="stable")  # Algorithm 1, step 1
    available = by_psi[~np.isin(candidates[by_psi], round.backup)]
    levels = levels_of(round)  # Steps 5 and 6
    counts = levels.counts.copy()
    batch, set_aside = NO_ROWS, NO_ROWS
    for _ in range(_REFILLS):
        if len(batch) == size or len(available) == 0:
            break
        shortlist = available[: _SHORTLIST_FACTOR * size]  # Algorithm 1, step 2
        picks = shortlist[diversify(gradients.expected(shortlist), size - len(batch), alpha)]
        available = available[~np.isin(available, picks)]  # Step 8
        predicted = levels.predict(round.ranker.scores[candidates[picks]])  # Steps 9 and 10
        kept = keep_balance(predicted, counts, kappa)  # Step 11
        batch, set_aside = np.append(batch, picks[kept]), np.append(set_aside, picks[~kept])
    rest = np.concatenate([set_aside, available, by_psi])
    rest = rest[first_of_each(rest)]
    batch = np.append(batch, rest[~np.isin(rest, batch)])[:size]
    return Picks(candidates[batch], candidates[set_aside[~np.isin(set_aside, batch)]])  # Step 12


def diversify(expected: np.ndarray, size: int, alpha: float) -> np.ndarray:
    """Algorithm 1, steps 3 to 13: pick `size` of the gradients, which are sorted by falling Ψ."""
    directions = to_unit_length(expected)
    angles = np.arccos(np.clip(directions @ directions.T, -1, 1))  # Step 3
    kept = np.ones(len(expected), bool)
    while True:
        for index in range(len(kept)):  # Step 6
            if kept[index]:
                # Steps 7 and 8. The paper's "cos θ > α" means θ > α.
                kept[index + 1 :] &= angles[index, index + 1 :] > alpha
        if kept.sum() <= size:
            break
        alpha += _EPSILON  # Step 10
    return np.argsort(~kept, kind="stable")[:size]  # If too few are left, refill by Ψ.


def keep_balance(predicted: np.ndarray, counts: np.ndarray, kappa: int) -> np.ndarray:
    """Mark the picks that keep the levels' `counts` within κ, and add them to `counts` in place."""
    kept = np.zeros(len(predicted), bool)
    for index, level in enumerate(predicted):
        kept[index] = counts[level] + 1 - counts.min() <= kappa
        counts[level] += kept[index]
    return kept


def backup_of(set_aside: Sequence[Sequence[int]], batch_size: int) -> list[int]:
    """Steps 14 to 18: the backup set, given what was set aside with each answer so far."""
    answers_in_cycle = _ROUNDS_IN_BACKUP * batch_size
    since = len(set_aside) // answers_in_cycle * answers_in_cycle
    return [picture for pictures in set_aside[since:] for picture in pictures]
