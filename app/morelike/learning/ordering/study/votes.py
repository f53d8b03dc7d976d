"""Comparisons as a study counts them: each judge's vote is one trial."""

from dataclasses import dataclass

import numpy as np
import scipy


@dataclass(frozen=True)
class Votes:
    """m votes, without skips. Pictures are named by any whole numbers, such as ids or rows."""

    pairs: np.ndarray  # (m, 2)
    values: np.ndarray  # (m,): +1 if the first picture is more, −1 if less, 0 if the same

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | np.ndarray) -> "Votes":
        return Votes(self.pairs[which], self.values[which])

    @property
    def key(self) -> tuple[bytes, bytes]:
        return self.pairs.tobytes(), self.values.tobytes()

    def counts(self, pictures: np.ndarray) -> np.ndarray:
        """How many votes each of these pictures took part in."""
        named = np.sort(self.pairs.ravel())
        return np.searchsorted(named, pictures, "right") - np.searchsorted(named, pictures)

    def groups(self, pictures: np.ndarray) -> np.ndarray:
        """A number for each picture. Those that a chain of votes joins have the same."""
        names, places = np.unique(np.append(self.pairs, pictures), return_inverse=True)
        ends, asked = np.split(places, [self.pairs.size])
        return components(ends.reshape(-1, 2), len(names))[asked]


def components(ends: np.ndarray, size: int) -> np.ndarray:
    """The connected component of each of `size` nodes, given edges of shape (m, 2)."""
    graph = scipy.sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(size, size))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]


def places_in(names: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted number stands in the ascending `names`, or −1. The shape is `wanted`'s."""
    return np.where(np.isin(wanted, names), np.searchsorted(names, wanted), -1)
