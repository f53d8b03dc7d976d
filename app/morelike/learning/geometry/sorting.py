"""Partial sorting: finds the first few items of an order without sorting the rest."""

from collections.abc import Sequence

import numpy as np


def first(keys: Sequence[np.ndarray], count: int | None = None) -> np.ndarray:
    """The first `count` indices in ascending order of `keys[0]`, then later keys, then index."""
    size = len(keys[0])
    if count is None or count >= size:
        return np.lexsort(keys[::-1])
    if count == 0:
        return np.zeros(0, int)
    chosen, tied = list[np.ndarray](), np.arange(size)
    for key in keys:
        values, wanted = key[tied], count - sum(map(len, chosen))
        cutoff = np.partition(values, wanted - 1)[wanted - 1]
        chosen.append(tied[values < cutoff])
        tied = tied[values == cutoff]
    some = np.sort(np.concatenate([*chosen, tied[:count]]))
    return some[np.lexsort([key[some] for key in keys[::-1]])][:count]


def first_of_each(values: np.ndarray) -> np.ndarray:
    """The place at which each value first occurs, ascending."""
    return np.sort(np.unique(values, return_index=True)[1])
