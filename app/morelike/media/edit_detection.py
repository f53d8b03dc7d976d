"""Whether one picture is an edit of another, judged from their thumbnails and with no encoder.

Each is reduced to its relief: the local light and shade, which exposure, contrast and colour leave
alone. A rough search finds where one may lie within the other, at any size, turn and mirroring.
The best places are then aligned exactly, and compared in finer detail.
"""

import heapq
import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy
from PIL import Image

SAME_PICTURE = 0.7  # docs/methods.md gives the error rates at this correlation.
_ROUGH, _FINE = 28, 64  # A relief has about the area of a square with this side.
_ZOOMS = 1.08 ** np.arange(12)  # Down to a crop that keeps 43% of the side.
_LARGEST_WHOLE = 4 * _ROUGH  # Bounds the search when one picture is a narrow strip.
_PLACES_ALIGNED = 3
_LEEWAY = 2  # Rough pixels by which a part may overhang the whole.
_NEIGHBOURHOOD = 1.5  # In pixels. Light and shade are relative to it.
_FAINT = 3  # Grey levels. Differences below this may be noise, and are not amplified.
_FLIPS = [np.s_[:, :], np.s_[::-1, :], np.s_[:, ::-1], np.s_[::-1, ::-1]]


@dataclass(frozen=True)
class _Place:
    """Where `part`, once turned and flipped, may lie in `whole`."""

    part: Image.Image
    whole: Image.Image
    turns: int = 0
    flip: int = 0
    # The top left corner and the size, as (vertical, horizontal) shares of the whole.
    corner: tuple[float, float] = (0, 0)
    size: tuple[float, float] = (1, 1)


def is_edit(before: bytes, after: bytes) -> bool:
    return any(correlation >= SAME_PICTURE for correlation in correlations(before, after))


def correlations(before: bytes, after: bytes) -> Iterator[float]:
    """How well the pictures agree, from −1 to 1, at each likely place."""
    old, new = (Image.open(io.BytesIO(content)).convert("L") for content in (before, after))
    yield _aligned(_Place(new, old))  # Most edits keep the frame, and need no search.
    # The old picture is the part if the edit undoes a crop or adds a border.
    found = [*_search(new, old), *_search(old, new)]
    for _, place in heapq.nlargest(_PLACES_ALIGNED, found, key=lambda each: each[0]):
        yield _aligned(place)


def _search(part: Image.Image, whole: Image.Image) -> Iterator[tuple[float, _Place]]:
    """The best place for each turn and zoom, with its normalised cross-correlation."""
    upright = relief_of(part, shape_of(part, _ROUGH))
    for turns in (0, 1):
        sought, sides = np.rot90(upright, turns), np.array(whole.size[::-1])
        for zoom in _ZOOMS:
            shape = np.rint(sides * max(sought.shape / sides) * zoom).astype(int)
            if shape.prod() > _LARGEST_WHOLE**2:
                break
            scores = slide(sought, np.pad(relief_of(whole, shape), _LEEWAY))
            flip, *corner = np.unravel_index(scores.argmax(), scores.shape)
            box = tuple((np.array(corner) - _LEEWAY) / shape), tuple(sought.shape / shape)
            yield scores.max(), _Place(part, whole, turns, int(flip), *box)


def slide(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The cosine of each flip of `part` with each window of `whole`: shape (4, tops, lefts)."""
    shape = [scipy.fft.next_fast_len(side, real=True) for side in whole.shape]
    tops, lefts = np.subtract(whole.shape, part.shape) + 1

    def sums(image: np.ndarray, weights: np.ndarray) -> np.ndarray:
        spectrum = scipy.fft.rfft2(image, shape) * scipy.fft.rfft2(weights, shape).conj()
        return scipy.fft.irfft2(spectrum, shape)[..., :tops, :lefts]

    products = sums(whole, np.array([part[flip] for flip in _FLIPS]))
    return _cosine(products, sums(whole**2, np.ones_like(part)), np.square(part).sum())


def _aligned(place: _Place) -> float:
    """The fine reliefs' cosine, after fitting the affine map that lays one best on the other."""

    affine = np.column_stack([np.diag(place.size), place.corner]).ravel()
    for side in (_ROUGH, _FINE):
        relief = relief_of(place.part, shape_of(place.part, side))
        part = np.rot90(relief, place.turns)[_FLIPS[place.flip]]
        whole = relief_of(place.whole, np.rint(np.divide(part.shape, place.size)).astype(int))
        centres = (np.indices(part.shape).reshape(2, -1).T + 0.5) / part.shape
        known = (np.column_stack([centres, np.ones(part.size)]), whole, part.ravel())
        fitted = scipy.optimize.least_squares(_misfit, affine, args=known, ftol=1e-2, max_nfev=10)
        affine = fitted.x
    wanted = part.ravel()
    found = fitted.fun + wanted
    return float(_cosine(found @ wanted, found @ found, wanted @ wanted))


def _misfit(
    affine: np.ndarray, centres: np.ndarray, whole: np.ndarray, part: np.ndarray
) -> np.ndarray:
    pixels = centres @ affine.reshape(2, 3).T * whole.shape - 0.5
    return (
        scipy.ndimage.map_coordinates(whole, pixels.T, float, order=1, mode="grid-constant") - part
    )


def _cosine(product: np.ndarray, energy: np.ndarray, other_energy: np.ndarray) -> np.ndarray:
    # Adding 1 keeps what is blank, and so has no energy, from matching anything.
    return product / np.sqrt((energy + 1) * (other_energy + 1))


def shape_of(picture: Image.Image, side: int) -> np.ndarray:
    sides = np.array(picture.size[::-1])
    return np.ceil(sides * side / np.sqrt(sides.prod())).astype(int)


def relief_of(picture: Image.Image, shape: np.ndarray) -> np.ndarray:
    """How much lighter each pixel is than its neighbourhood, in units of the contrast there."""
    small = picture.resize((int(shape[1]), int(shape[0])), Image.Resampling.BILINEAR)
    grey = np.asarray(small, np.float32)
    detail = grey - scipy.ndimage.gaussian_filter(grey, _NEIGHBOURHOOD)
    return detail / np.sqrt(
        scipy.ndimage.gaussian_filter(detail**2, 2 * _NEIGHBOURHOOD) + _FAINT**2
    )
