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


def spread_from_the_end(items: np.ndarray, count: int) -> np.ndarray:
    """So many of the items, in their order. They span the list, and crowd at its end."""
    if len(items) <= count:
        return items
    spare = len(items) - count
    from_the_end = np.arange(count) + (spare * np.linspace(0, 1, count) ** 2).astype(int)
    return items[-1 - from_the_end[::-1]]
