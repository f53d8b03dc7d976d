"""Chooses a study's pairs, without a look at the pictures.

The least shown picture is always in the next pair. Its partner has been shown at most once more,
and comes from another group while there are several, so n − 1 pairs join n pictures. Among such
partners, the one is taken whose comparison is expected to remove the most variance.
"""

from dataclasses import dataclass

import numpy as np

from morelike.learning.ordering.study.sample_size import information
from morelike.learning.ordering.study.votes import components

# Close pairs alone would say little of the judges' noise, or of who is careless.
_SHARE_AT_RANDOM = 0.15


@dataclass(frozen=True)
class Asked:
    """What has been asked about n pictures. Each array is (·, 2), of their indices."""

    size: int
    voted: np.ndarray  # A pair for each vote, the left picture first.
    skipped: np.ndarray  # Their pictures count as shown, or one that cannot be judged would recur.
    waiting: np.ndarray  # Handed to a judge, and not yet answered.
    closed: np.ndarray  # Any others that must not be asked now.


def pairs(
    asked: Asked,
    count: int,
    random: np.random.Generator,
    scores: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """Up to `count` pairs. `scores` has means and variances; without it, picks are random."""
    size, shown = asked.size, np.vstack([asked.voted, asked.skipped, asked.waiting])
    closed = np.vstack([asked.closed, asked.waiting])
    counts, open_pairs = np.bincount(shown.ravel(), minlength=size), _open_pairs(closed, size)
    # A judge may leave before answering, so groups that only waiting pairs join are joined again.
    groups = components(np.vstack([asked.voted, asked.waiting]), size)
    sure_groups, in_batch = components(asked.voted, size), np.zeros(size, bool)
    # How often each picture has been on the left, less how often on the right.
    left_surplus = np.bincount(asked.voted[:, 0], minlength=size)
    left_surplus -= np.bincount(asked.voted[:, 1], minlength=size)
    picks: list[np.ndarray] = []
    while len(picks) < count and open_pairs.any():
        chance = random.random(size)
        a = _least(open_pairs == 0, counts, in_batch, chance)
        gains = _gains(a, *scores) if scores and random.random() > _SHARE_AT_RANDOM else chance
        b = _least(
            (_times_with(a, closed, size) > 0) | (np.arange(size) == a),
            _times_with(a, shown, size),
            np.maximum(counts - counts[a], 1),
            groups == groups[a],
            sure_groups == sure_groups[a],
            in_batch,
            -gains,
            counts,
            chance,
        )
        # The picture that has been on the right more often goes on the left. Chance settles a tie.
        picks.append(
            pair := np.array(sorted(random.permutation([a, b]), key=left_surplus.__getitem__))
        )
        left_surplus[pair] += (1, -1)
        shown, closed = np.vstack([shown, pair]), np.vstack([closed, pair])
        counts[pair] += 1
        open_pairs[pair] -= 1
        in_batch[pair] = True
        groups[groups == groups[b]] = groups[a]
    return np.array(picks, int).reshape(-1, 2)


def _least(*keys: np.ndarray) -> int:
    """The index that is least by the first key. Each further key breaks the ties so far."""
    tied = np.arange(len(keys[0]))
    for key in keys:
        tied = tied[key[tied] == key[tied].min()]
    return int(tied[0])


def _open_pairs(closed: np.ndarray, size: int) -> np.ndarray:
    """How many partners each picture has left."""
    distinct = np.divmod(np.unique(np.sort(closed) @ [size, 1]), size)
    return size - 1 - np.bincount(np.concatenate(distinct), minlength=size)


def _times_with(picture: int, pairs: np.ndarray, size: int) -> np.ndarray:
    """How often each picture is paired with this one."""
    return np.bincount(pairs[:, ::-1][pairs == picture], minlength=size)


def _gains(picture: int, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    seen = 1 + variances[picture] + variances  # The variance of the difference that a judge sees.
    squares = variances[picture] ** 2 + variances**2
    return squares / seen * information((means[picture] - means) / np.sqrt(seen))
