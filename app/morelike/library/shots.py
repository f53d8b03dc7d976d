"""Reads the stored focus, exposure and camera settings of some of a collection's pictures."""

import numpy as np

from morelike.library.library import Library
from morelike.library.tables import Collection, Image
from morelike.media.shots import SHOT


def at_rows(library: Library, collection: Collection, rows: np.ndarray) -> np.ndarray:
    """A SHOT for each row of the vector file. One that has not been measured is all NaN."""
    found = np.full(len(rows), np.nan, SHOT)
    if stored := library.stored(collection, "shots"):
        slots = np.full(collection.rows + 1, -1)  # The last is for guests, which have no row.
        slots[stored.rows] = np.arange(len(stored.rows))
        found[slots[rows] >= 0] = stored.records[slots[rows][slots[rows] >= 0]]
    return found


def of_images(library: Library, collection: Collection, images: list[Image]) -> np.ndarray:
    rows = [-1 if image.row is None else image.row for image in images]
    return at_rows(library, collection, np.array(rows, int))


def spot_of(shot: np.ndarray) -> list[float]:
    """Where it is in focus, or else its middle."""
    return np.nan_to_num(shot["spot"], nan=0.5).tolist()


def settings_in_words(shot: np.ndarray) -> list[str]:
    """As a camera shows them, such as "1/250 s". Only those that the file gives."""
    shutter, bias = float(shot["shutter"]), round(float(shot["bias"]), 1)
    words = {
        "shutter": f"1/{1 / shutter:.0f} s" if 0 < shutter < 0.3 else f"{shutter:.3g} s",
        "aperture": f"f/{shot['aperture']:.3g}",
        "iso": f"ISO {shot['iso']:.0f}",
        "focal_length": f"{shot['focal_length']:.4g} mm",
    }
    found = [text for name, text in words.items() if shot[name] > 0]
    return found + [f"{bias:+g} EV".replace("-", "−")] * (abs(bias) > 0)
