"""The start of an order, without sorting the rest."""

from collections.abc import Sequence

import numpy as np


def first(keys: Sequence[np.ndarray], count: int | None = None) -> np.ndarray:
    """The first `count` indices by rising keys. The first key decides first; ties go by index."""
    size = len(keys[0])
    if count is None or count >= size:
        return np.lexsort(keys[::-1])
    if count == 0:
        return np.zeros(0, int)
    chosen, open_ = list[np.ndarray](), np.arange(size)
    for key in keys:
        values, wanted = key[open_], count - sum(map(len, chosen))
        last = np.partition(values, wanted - 1)[wanted - 1]
        chosen.append(open_[values < last])
        open_ = open_[values == last]
    some = np.sort(np.concatenate([*chosen, open_[:count]]))
    return some[np.lexsort([key[some] for key in keys[::-1]])][:count]
