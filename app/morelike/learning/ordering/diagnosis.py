"""Says how much an order still changes, says what it follows, and finds contradictions."""

import numpy as np

from morelike.learning.geometry.space import Space
from morelike.learning.geometry.structure import sample_of, to_unit_length
from morelike.learning.ordering import graph_ranker
from morelike.learning.ordering.judgements import Judgements, pairs_of
from morelike.learning.ordering.kernel_shares import shares_for

_PICTURES_COMPARED = 500
_SHRINKAGE = 3  # Pulls a mean over few grades towards 0, since one of them may itself be wrong.
_CLEAR_CORRELATION, _CLEAR_SHARE = 0.8, 0.15
_MOST_FITS = 30
_FITTED_ANSWERS = 3000  # A budget for all fits together, so more answers mean fewer folds.


def share_reordered(before: np.ndarray, after: np.ndarray) -> float:
    """The share of pairs of pictures that two lists of scores order differently."""
    some = np.random.default_rng(0).permutation(len(before))[:_PICTURES_COMPARED]
    old, new = (np.sign(scores[some, None] - scores[some]) for scores in (before, after))
    return float(abs(old - new).sum() / max(2 * len(some) * (len(some) - 1), 1))


def measure_followed(
    space: Space, judgements: Judgements, scores: np.ndarray, rows: np.ndarray
) -> tuple[int, bool] | None:
    """Which measure the scores of these rows clearly follow, and whether they rise with it.

    The answers themselves must favour the measures, or a name or chance could make it seem so.
    """
    assert judgements.looks is not None
    count, some = judgements.looks.measures, sample_of(rows, _PICTURES_COMPARED)
    shares = space.cached(
        ("shares", judgements.key),
        lambda: shares_for(space, judgements, pairs_of(judgements)).looks,
    )
    table = np.column_stack([judgements.looks.of(some)[:, -count:], scores[some]])
    table = to_unit_length((table - table.mean(axis=0)).T)
    correlations = table[:-1] @ table[-1]
    is_clear = (abs(correlations) > _CLEAR_CORRELATION) & (shares[-count:].sum() > _CLEAR_SHARE)
    best = int(np.argmax(np.where(is_clear, shares[-count:], -1)))
    return (best, bool(correlations[best] > 0)) if is_clear[best] else None


def discord(space: Space, judgements: Judgements, groups: np.ndarray) -> np.ndarray:
    """For each answer, how far a fit without it disagrees, in standard deviations of the score.

    A value of 0 or less means that the answer agrees with the others. Cross-validation is needed
    because a ranker can fit almost any answer that it is trained on. Answers with the same number
    in `groups`, which count from 0, are left out together.
    """
    found = np.zeros(len(judgements))
    fits = min(len(judgements), _MOST_FITS, max(3, _FITTED_ANSWERS // max(len(judgements), 1)))
    ranker = None
    for fold in range(fits):
        held_out = groups % fits == fold
        others = judgements[~held_out]
        if not others.has_order:
            continue
        ranker = graph_ranker.learn_exactly(space, others, ranker)
        scores = ranker.scores / max(ranker.scores[space.typical].std(), 1e-9)
        graded, levels = others.levels()
        for index in np.flatnonzero(held_out):
            (a, b), value = judgements.rows[index], judgements.values[index]
            if a != b:
                gap = scores[a] - scores[b]
                found[index] = -value * gap if value else abs(gap) - 1
            else:
                wrong_way = np.sign(levels - value) * (scores[a] - scores[graded])
                found[index] = max(
                    (
                        wrong_way[side].sum() / (side.sum() + _SHRINKAGE)
                        for side in (levels < value, levels > value)
                        if side.any()
                    ),
                    default=0,
                )
    return found
