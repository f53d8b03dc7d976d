"""Chooses one frame for each of a clip's shots, from their pixels alone."""

from collections.abc import Sequence

import numpy as np
import scipy
from PIL import Image

MOST_FRAMES = 24
# Seconds, on average. A shaking camera would give ever more frames, and one on a tripod only one.
_SHORTEST_SHOT, _LONGEST_SHOT = 2, 15
_SIDE = 12
# Both in grey levels: the root mean square between two frames, and the deviation within one.
_SAME_SHOT, _BLANK = 25, 3


def outline(picture: Image.Image, side: int = _SIDE) -> np.ndarray:
    """(side², 3): so few pixels that noise and a shaking hand hardly change them."""
    return np.asarray(picture.resize((side, side), Image.Resampling.BOX), float).reshape(-1, 3)


def is_blank(picture: Image.Image) -> bool:
    """All black, white or grey."""
    return bool(outline(picture, 4 * _SIDE).std() < _BLANK)


def chosen(samples: Sequence[Image.Image], duration: float) -> dict[int, float]:
    """For each shot, the index of its most typical sample, and its share of the samples.

    The first sample always stands for its shot, and comes first. Blank ones count only if all are.
    """
    kept = np.flatnonzero([not is_blank(each) for each in samples])
    kept = np.union1d([0], kept) if len(kept) else np.arange(len(samples))
    if len(kept) == 1:
        return {0: 1.0}
    outlines = np.array([outline(samples[at]).ravel() for at in kept.tolist()]) / np.sqrt(
        3 * _SIDE**2
    )
    tree = scipy.cluster.hierarchy.linkage(outlines, "average")
    count = max(1 + (tree[:, 2] > _SAME_SHOT).sum(), duration // _LONGEST_SHOT)
    count = int(min(count, 3 + duration // _SHORTEST_SHOT, MOST_FRAMES))
    shots, found = scipy.cluster.hierarchy.fcluster(tree, count, "maxclust"), {}
    for shot in dict.fromkeys(shots):
        own = np.flatnonzero(shots == shot)
        typical = own[np.square(outlines[own] - outlines[own].mean(axis=0)).sum(axis=1).argmin()]
        found[int(kept[typical]) if own[0] else 0] = len(own) / len(kept)
    return found
