"""Finds where a spot of one frame lies in another frame of its burst, from their thumbnails."""

import io

import numpy as np
from PIL import Image

from morelike.media.edit_detection import relief_of, shape_of, slide

_SIDE = 220
_WINDOW, _REACH = 0.16, 0.2  # Shares of a side: around the spot, and how far it may have moved.
_FOUND = 0.3  # Below this cosine, the frames are taken to lie in line.


def same_spot(spot: np.ndarray, one: bytes, others: list[bytes]) -> list[list[float]]:
    """A spot has x and y, from 0 to 1."""
    first, *rest = (Image.open(io.BytesIO(each)).convert("L") for each in (one, *others))
    shape = shape_of(first, _SIDE)
    half, reach = (np.ceil(shape * share).astype(int) for share in (_WINDOW, _REACH))
    top, left = np.clip((spot[::-1] * shape).astype(int) - half, 0, np.maximum(shape - 2 * half, 0))
    part = relief_of(first, shape)[top : top + 2 * half[0], left : left + 2 * half[1]]
    height, width = part.shape + 2 * reach

    def find(other: Image.Image) -> list[float]:
        whole = np.pad(relief_of(other, shape), np.column_stack([reach, reach]))
        scores = slide(part, whole[top : top + height, left : left + width])[0]
        moved = (np.unravel_index(scores.argmax(), scores.shape) - reach) / shape
        return (spot + moved[::-1] * (scores.max() >= _FOUND)).tolist()

    return [*map(find, rest)]
