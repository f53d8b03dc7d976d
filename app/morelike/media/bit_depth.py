"""Tells how many bits of a 16-bit file are in use.

Microscopes and industrial cameras write 10, 12 or 14 bits into such a file, and seldom say so.
Taken for 16 bits, their pictures are nearly black. A dark photograph must stay dark, though.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from morelike.media.tags import Tags

# For each depth, the share of its range that the brightest value must reach. Below 12 bits, a
# photograph would show nothing at all, but many a night scene stays within 14.
_DEPTHS = {8: 0.0, 10: 0.0, 12: 0.0, 14: 0.8}
# A sensor's hot pixels: one in 10,000, or a few in a small picture.
_PIXELS_FOR_A_HOT_ONE, _FEW_HOT_PIXELS = 10_000, 4


def is_photograph(info: Mapping[Any, Any], tags: Tags) -> bool:
    """Whether the file says how its values are to be shown, or was taken through a lens.

    A camera's name says nothing, since those of microscopes write one too.
    """
    has_lens = bool(tags.settings.get("aperture"))
    return any(map(info.get, ("icc_profile", "gamma"))) or "srgb" in info or has_lens


def in_use(values: np.ndarray, stated: int = 16) -> int:
    """Of the 16-bit values of a file that is no photograph. `stated` is what the file says."""
    if (bits := _up_to(int(values.max()), values, stated)) < 16:
        return bits
    peaks = np.maximum.reduce([values[..., band] for band in range(values.shape[2])]).ravel()
    hot = min(max(_FEW_HOT_PIXELS, peaks.size // _PIXELS_FOR_A_HOT_ONE), peaks.size // 100)
    peaks.partition(-1 - hot)
    return _up_to(int(peaks[-1 - hot]), values, stated)


def _up_to(top: int, values: np.ndarray, stated: int) -> int:
    if 8 <= stated < 16 and top < 2**stated:
        return stated
    bits = next((bits for bits in _DEPTHS if top < 2**bits), 16)
    if bits == 16 or top < _DEPTHS[bits] * 2**bits:
        return 16
    # A picture that was widened from 8 bits has the whole range, however dark it is.
    return 16 if any(top % step == 0 and not (values % step).any() for step in (256, 257)) else bits


def of_alpha(alpha: np.ndarray, bits: int, stored: int) -> int:
    """It may use the same `bits` as the colours, or all that are `stored`."""
    return bits if alpha.max() < 2**bits else stored
