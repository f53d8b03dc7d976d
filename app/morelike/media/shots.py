"""What a photographer judges a frame by: its fine detail, its light and the camera's settings."""

from functools import cache

import numpy as np
import scipy
from PIL import Image, ImageStat

from morelike.media.tags import SETTINGS, Tags

DIRECTIONS, OCTAVES = 4, 5
_PATCH, _PATCHES = 128, 24
_COARSE = 4  # Patches are chosen in a picture that is this many times smaller.
_CLIPPED = 250

SHOT = np.dtype(
    [
        # The log of the power in the busiest patches, from 1 cycle in 64 pixels up to 1 in 2.
        ("detail", "<f2", (DIRECTIONS, OCTAVES)),
        ("spot", "<f2", (2,)),  # Where the finest detail is: x and y, from 0 to 1.
        # Levels from 0 to 255. `shadow` and `highlight` leave out a thousandth of the picture.
        *((name, "<f2") for name in ("mean", "contrast", "shadow", "highlight", "brightest")),
        ("clipped", "<f2"),  # The share of values that are white.
        *((name, "<f4") for name in SETTINGS),  # NaN where the file does not say.
    ]
)


def measure(picture: Image.Image, grey: Image.Image, tags: Tags) -> np.ndarray:
    """One SHOT, from the picture at any size, and from its grey at a size that shows focus."""
    shot = np.zeros((), SHOT)
    shot["detail"], shot["spot"] = _detail_and_spot(grey)
    counts = np.reshape(picture.histogram(), (3, 256)).sum(axis=0)
    shares, levels = counts / counts.sum(), np.arange(256)
    # The contrast is the grey's, as the detail is, so that strong colours do not pass for blur.
    shot["mean"], shot["contrast"] = shares @ levels, ImageStat.Stat(picture.convert("L")).stddev[0]
    shot["shadow"], shot["highlight"] = np.searchsorted(shares.cumsum(), [0.001, 0.999])
    shot["brightest"], shot["clipped"] = grey.getextrema()[1], shares[_CLIPPED:].sum()
    for name in SETTINGS:
        shot[name] = tags.settings.get(name, np.nan)
    return shot


def _detail_and_spot(grey: Image.Image) -> tuple[np.ndarray, np.ndarray]:
    """Only the busiest parts count, since the rest may be out of focus on purpose."""
    if min(grey.size) < _PATCH:
        return np.full((DIRECTIONS, OCTAVES), np.nan), np.full(2, 0.5)
    corners = _busiest_corners(grey)
    boxes = ((left, top, left + _PATCH, top + _PATCH) for left, top in corners.tolist())
    patches = np.array([np.asarray(grey.crop(box)) for box in boxes], np.float32)
    window, bands = _window_and_bands()
    spectra = scipy.fft.rfft2((patches - patches.mean(axis=(1, 2), keepdims=True)) * window)
    power = (spectra.real**2 + spectra.imag**2).reshape(len(patches), -1) @ bands
    power = power.reshape(-1, DIRECTIONS, OCTAVES)
    centres = (corners + _PATCH / 2) / grey.size
    # Of parts that are about as sharp, the subject is more often the one near the middle.
    nearness = np.exp(-4 * np.square(centres - 0.5).sum(axis=1))
    spot = centres[np.argmax(power[:, :, -2:].sum(axis=(1, 2)) * nearness)]
    return np.log(power.mean(axis=0) + 1e-4), spot


def _busiest_corners(grey: Image.Image) -> np.ndarray:
    """(n, 2): the left and the top of each patch. Neighbours overlap by half."""
    step = _PATCH // 2 // _COARSE
    small = np.asarray(grey.reduce(_COARSE), np.float32)
    slopes = np.abs(np.diff(small, axis=0, append=small[-1:]))
    slopes += np.abs(np.diff(small, axis=1, append=small[:, -1:]))
    rows, columns = grey.height // _COARSE // step, grey.width // _COARSE // step
    cells = slopes[: rows * step, : columns * step].reshape(rows, step, columns, step).sum((1, 3))
    busy = cells[:-1, :-1] + cells[1:, :-1] + cells[:-1, 1:] + cells[1:, 1:]
    tops, lefts = np.unravel_index(np.argsort(-busy, axis=None)[:_PATCHES], busy.shape)
    return np.column_stack([lefts, tops]) * (_PATCH // 2)


@cache
def _window_and_bands() -> tuple[np.ndarray, np.ndarray]:
    """The second sums a spectrum into the variance that each direction and octave adds."""
    window = np.outer(*[np.hanning(_PATCH)] * 2)
    down, across = np.meshgrid(np.fft.fftfreq(_PATCH), np.fft.rfftfreq(_PATCH), indexing="ij")
    direction = np.round(np.arctan2(down, across) * DIRECTIONS / np.pi) % DIRECTIONS
    octave = np.ceil(np.log2(np.hypot(down, across) + 1e-9)) + OCTAVES
    band = np.where((octave >= 0) & (octave < OCTAVES), direction * OCTAVES + octave, -1)
    # Half of the spectrum is left out, but for the first column, which holds both halves.
    weights = np.where(across > 0, 2, 1) / np.square(window).sum() / _PATCH**2
    bands = (band[..., None] == np.arange(DIRECTIONS * OCTAVES)) * weights[..., None]
    return window.astype(np.float32), bands.reshape(band.size, -1).astype(np.float32)
