"""A perceptual hash, for finding copies of a picture that are resized, compressed or turned.

A signature is the picture's mean colour and the lowest frequencies (DCT) of its brightness.
Mirroring a picture only changes the signs of some, and turning it by a quarter transposes them.
"""

import io

import numpy as np
import scipy
from PIL import Image

_SIDE, _FREQUENCIES = 32, 12
# Low frequencies are far the strongest in any picture. These weights give each a like say.
_WEIGHTS = np.hypot(*np.indices((_FREQUENCIES, _FREQUENCIES)))
_FAINT = 100  # Below this much weighted energy, a picture is blank but for noise.
_LAYOUT = 4  # So few frequencies hardly change when the camera moves a little.
# docs/benchmarks.md gives the error rates at these two.
_SAME_SHADES, _SAME_COLOUR = 0.98, 6

SIGNATURE = np.dtype([("colour", "u1", (3,)), ("shades", "i1", _WEIGHTS.shape)])


def of_thumbnail(content: bytes) -> np.ndarray:
    picture = Image.open(io.BytesIO(content), formats=["JPEG"]).convert("RGB")
    pixels = np.asarray(picture.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float32)
    shades = scipy.fft.dctn(pixels.mean(axis=2), norm="ortho")[:_FREQUENCIES, :_FREQUENCIES]
    shades, signature = shades * _WEIGHTS, np.zeros((), SIGNATURE)
    signature["colour"] = pixels.mean(axis=(0, 1)).round()
    if np.linalg.norm(shades) > _FAINT:
        signature["shades"] = (shades * 127 / abs(shades).max()).round()
    return signature


def directions(signatures: np.ndarray) -> np.ndarray:
    """(n, d), of unit length. A blank picture has zeros, and so is like no other."""
    return _flat_and_unit(signatures["shades"].astype(np.float32))


def turned(signatures: np.ndarray) -> np.ndarray:
    """(8, n, d): the directions of the pictures in every turn and mirroring."""
    shades = signatures["shades"].astype(np.float32)
    signs = np.resize(np.array([1, -1], np.float32), _FREQUENCIES)
    mirrorings = (1, signs, signs[:, None], signs * signs[:, None])
    sides = (shades, shades.swapaxes(1, 2))
    return np.array([_flat_and_unit(each * mirror) for each in sides for mirror in mirrorings])


def are_copies(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Pair by pair."""
    cosines = np.einsum("tnd,nd->tn", turned(some), directions(others)).max(axis=0)
    colours = abs(some["colour"].astype(int) - others["colour"]).max(axis=1)
    return (cosines >= _SAME_SHADES) & (colours <= _SAME_COLOUR)


def layouts(signatures: np.ndarray) -> np.ndarray:
    """(n, d), of unit length: roughly where each picture is light, whatever its exposure."""
    lowest = np.s_[..., :_LAYOUT, :_LAYOUT]
    return _flat_and_unit(signatures["shades"][lowest] / np.maximum(_WEIGHTS[lowest], 1))


def _flat_and_unit(shades: np.ndarray) -> np.ndarray:
    flat = shades.reshape(len(shades), shades.shape[1] * shades.shape[2])
    return flat / np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1e-6)
