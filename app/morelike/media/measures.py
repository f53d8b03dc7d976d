"""Plain numbers that say how a picture looks, such as its sharpness and its brightness."""

import io

import numpy as np
from PIL import Image

# In the order in which they are stored. Pages use these words.
MEASURES = (
    *("sharpness", "brightness", "highlights", "contrast", "colourfulness"),
    *("saturation", "warmth", "detail", "edges"),
)
_SIDE = 384
# The extremes of a picture depend less on what it shows than its averages do. Most scenes have
# some edge, some white and some strong colour, which blur, darkness and fading all weaken.
_EXTREME = 0.999


def measures_of(picture: Image.Image) -> np.ndarray:
    """One for each of MEASURES. Logarithms make equal ratios into equal steps."""
    small = picture.copy()
    small.thumbnail((_SIDE, _SIDE), Image.Resampling.BICUBIC, reducing_gap=None)
    grey = np.asarray(small.convert("F"))
    red, green, blue = np.moveaxis(np.asarray(small, np.float32)[::2, ::2], 2, 0)
    light = grey.mean() + 5
    # Hasler and Süsstrunk, "Measuring colourfulness in natural images", 2003.
    red_green, yellow_blue = red - green, (red + green) / 2 - blue
    colour = np.hypot(red_green.std(), yellow_blue.std())
    colour += 0.3 * np.hypot(red_green.mean(), yellow_blue.mean())
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    small.save(jpeg := io.BytesIO(), "JPEG", quality=75)
    sharpness, edges = _sharpness_and_edges(grey)
    values = (
        sharpness,
        np.log(light),
        np.log(np.quantile(grey, _EXTREME) + 5),
        np.log((grey.std() + 1) / light),
        np.sqrt(colour),
        np.quantile((most - least) / (most + 20), _EXTREME),
        (red.mean() - blue.mean()) / light,
        np.log(jpeg.tell() / grey.size),
        np.sqrt(edges),
    )
    return np.array(values, np.float32)


def _sharpness_and_edges(grey: np.ndarray) -> tuple[float, float]:
    """How much a slight blur flattens the steepest edges, and the share of pixels on an edge."""
    from scipy.ndimage import gaussian_filter  # Slow to import, and only indexing needs it.

    grey = np.pad(grey, [(0, max(2 - side, 0)) for side in grey.shape], "edge")
    fine, coarse = (_slopes(gaussian_filter(grey, sigma, truncate=3)) for sigma in (0.5, 1))
    steepest = [np.quantile(each, _EXTREME) + 0.05 for each in (fine, coarse)]
    return float(np.log(steepest[0] / steepest[1])), float((fine > 100).mean())


def _slopes(grey: np.ndarray) -> np.ndarray:
    """The squared gradient."""
    return np.square(np.diff(grey, axis=0)[:, :-1]) + np.square(np.diff(grey, axis=1)[:-1])
