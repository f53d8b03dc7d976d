"""The 151 colour and texture features of the APAL paper (section 4.1)."""

import numpy as np
from PIL.Image import Image, Resampling

from morelike.encoders.base import Encoder, Vector

_SIDE = 128
_LEVELS = 3
# These weights give the three blocks about the same spread on everyday photographs. They are
# fixed, so that a picture's vector does not depend on its collection.
_MOMENT_WEIGHT = 2.5
_TEXTURE_WEIGHT = 2.5


class Classic(Encoder):
    name = "classic"
    summary = "Colour and texture only. No download"
    dimensions = 151

    def encode(self, picture: Image) -> Vector:
        small = picture.resize((_SIDE, _SIDE), Resampling.BILINEAR)
        colours = np.asarray(small).reshape(-1, 3)
        moments = np.concatenate([colours.mean(axis=0), colours.std(axis=0)]) / 255
        texture = _wavelet_moments(np.asarray(small.convert("L"), np.float32) / 255)
        blocks = [_histogram(colours), _MOMENT_WEIGHT * moments, _TEXTURE_WEIGHT * texture]
        return np.concatenate(blocks, dtype=np.float32)


def _histogram(colours: np.ndarray) -> np.ndarray:
    """Five bins per channel. Square roots keep one large flat area from outweighing the rest."""
    bins = (colours.astype(int) * 5 // 256) @ [25, 5, 1]
    return np.sqrt(np.bincount(bins, minlength=125) / len(bins))


def _wavelet_moments(grey: np.ndarray) -> np.ndarray:
    """Mean and spread of the magnitudes in each of the ten subbands of a Haar transform."""
    subbands = []
    for _ in range(_LEVELS):
        a, b, c, d = grey[::2, ::2], grey[::2, 1::2], grey[1::2, ::2], grey[1::2, 1::2]
        subbands += [(a + b - c - d) / 2, (a - b + c - d) / 2, (a - b - c + d) / 2]
        grey = (a + b + c + d) / 2
    subbands.append(grey / 2**_LEVELS)
    # Use the standard deviation, not the variance, so that it is on the same scale as the mean.
    return np.array([(abs(band).mean(), abs(band).std()) for band in subbands]).ravel()
