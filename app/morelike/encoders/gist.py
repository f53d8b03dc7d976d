"""The features of the DEGAL paper: 512 GIST numbers and 30 colour-histogram bins.

GIST is from Oliva and Torralba, "Modeling the shape of the scene", IJCV 2001: the energy of
Gabor filters at 4 scales and 8 orientations, averaged over a 4 × 4 grid.
"""

from functools import cache

import numpy as np
import scipy
from PIL.Image import Image, Resampling

from morelike.encoders.base import Encoder, Vector

_SIDE = 128
_MARGIN = 16  # Pixels of mirrored padding, so that filters do not wrap round the picture's edges.
_SCALES = 4
_ORIENTATIONS = 8
_GRID = 4
_COLOUR_WEIGHT = 0.5  # Low enough that shape counts for more than colour in a distance.


class Gist(Encoder):
    name = "gist"
    summary = "The layout of a scene. No download"
    dimensions = 542

    def encode(self, picture: Image) -> Vector:
        small = picture.resize((_SIDE, _SIDE), Resampling.BILINEAR)
        grey = _even_contrast(np.asarray(small.convert("L"), np.float32))
        spectrum = scipy.fft.fft2(np.pad(grey, _MARGIN, mode="symmetric"))
        energy = abs(scipy.fft.ifft2(spectrum * _gabor_filters()))[
            :, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN
        ]
        cell = _SIDE // _GRID
        shape = energy.reshape(-1, _GRID, cell, _GRID, cell).mean(axis=(2, 4)).ravel()
        bins = np.asarray(small).astype(int) * 10 // 256 + [0, 10, 20]
        colour = np.sqrt(np.bincount(bins.ravel(), minlength=30) / _SIDE**2)
        return np.concatenate([shape, _COLOUR_WEIGHT * colour], dtype=np.float32)


def _even_contrast(grey: np.ndarray) -> np.ndarray:
    """Take out the lighting: subtract the local mean, and divide by the local contrast."""
    log = np.log1p(grey)
    detail = log - scipy.ndimage.gaussian_filter(log, 6)
    return detail / (0.2 + np.sqrt(scipy.ndimage.gaussian_filter(detail**2, 6)))


@cache
def _gabor_filters() -> np.ndarray:
    """Transfer functions, shape (32, side, side): Gaussians in frequency and in angle."""
    frequencies = scipy.fft.fftfreq(_SIDE + 2 * _MARGIN)
    plane = frequencies[None, :] + 1j * frequencies[:, None]
    filters = []
    for scale in range(_SCALES):
        radial = 3.5 * (abs(plane) / (0.3 / 1.85**scale) - 1) ** 2
        for orientation in range(_ORIENTATIONS):
            turn = np.angle(plane * np.exp(1j * np.pi * orientation / _ORIENTATIONS))
            filters.append(np.exp(-radial - 2 * np.pi * turn**2))
    return np.array(filters, np.float32)
