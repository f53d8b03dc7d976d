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
_TILES, _BUSIEST = 8, 16  # Sharpness is judged where there is something to be sharp.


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
        np.log(np.quantile(grey[::2, ::2], 0.99) + 5),
        np.log((grey.std() + 1) / light),
        np.sqrt(colour),
        np.sqrt(((most - least) / (most + 5)).mean()),
        (red.mean() - blue.mean()) / light,
        np.log(jpeg.tell() / grey.size),
        np.sqrt(edges),
    )
    return np.array(values, np.float32)


def _sharpness_and_edges(grey: np.ndarray) -> tuple[float, float]:
    """Fine detail over coarse detail, and the share of pixels that lie on an edge."""
    from scipy.ndimage import gaussian_filter

    grey = np.pad(grey, [(0, max(_TILES + 1 - side, 0)) for side in grey.shape], "edge")
    fine, coarse = (_slopes(gaussian_filter(grey, sigma, truncate=3)) for sigma in (0.5, 1.5))
    in_fine, in_coarse = _by_tile(fine), _by_tile(coarse)
    busiest = np.argsort(in_coarse)[-_BUSIEST:]
    ratios = np.log((in_fine[busiest] + 0.05) / (in_coarse[busiest] + 0.05))
    return float(ratios.mean()), float((fine > 100).mean())


def _slopes(grey: np.ndarray) -> np.ndarray:
    """The squared gradient."""
    return np.square(np.diff(grey, axis=0)[:, :-1]) + np.square(np.diff(grey, axis=1)[:-1])


def _by_tile(values: np.ndarray) -> np.ndarray:
    height, width = (side // _TILES for side in values.shape)
    tiles = values[: height * _TILES, : width * _TILES].reshape(_TILES, height, _TILES, width)
    return tiles.mean(axis=(1, 3)).ravel()
