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
_CLOSE_SIDE, _SAME_PIXELS = 128, 12  # Grey levels, in the part of two thumbnails that differs most.
_SLIP = 0.25  # Of the range around a pixel. Resizing can move an edge by half a pixel.
_PAPER_LEVELS, _PAPER_SHARE = 24, 0.4
_PRINT_SIDE, _PRINT_SLIP = 1000, 0.1
_RELIEF, _REACH = 24, 4  # A relief's side, and how many of its pixels the camera may have moved.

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


def are_copies(some: np.ndarray, others: np.ndarray, *, in_any_turn: bool = True) -> np.ndarray:
    """Pair by pair."""
    turns = turned(some)[: None if in_any_turn else 1]
    cosines = np.einsum("tnd,nd->tn", turns, directions(others)).max(axis=0)
    colours = abs(some["colour"].astype(int) - others["colour"]).max(axis=1)
    return (cosines >= _SAME_SHADES) & (colours <= _SAME_COLOUR)


def same_pixels(one: bytes, other: bytes, *, to_the_letter: bool = False) -> bool:
    """Whether two JPEGs agree all over, in some turn. A signature misses a small change."""
    pictures = [Image.open(io.BytesIO(each), formats=["JPEG"]) for each in (one, other)]
    longest, slip = (_PRINT_SIDE, _PRINT_SLIP) if to_the_letter else (_CLOSE_SIDE, _SLIP)
    side = max(min(longest, *(max(each.size) // 2 for each in pictures)), 1)
    small = (each.convert("F").resize((side, side), Image.Resampling.BILINEAR) for each in pictures)
    first, second = map(np.asarray, small)
    allowed = slip * scipy.ndimage.morphological_gradient(second, 3)
    gaps = (abs(np.rot90(each, turn) - second) for each in (first, first.T) for turn in range(4))
    squares = (np.square(np.maximum(gap - allowed, 0)) for gap in gaps)
    return any(scipy.ndimage.uniform_filter(each, 5).max() <= _SAME_PIXELS**2 for each in squares)


def is_like_a_page(thumbnail: bytes) -> bool:
    """Scans and screenshots are mostly one shade, and can differ in nothing but small print."""
    counts = np.array(Image.open(io.BytesIO(thumbnail), formats=["JPEG"]).convert("L").histogram())
    return np.convolve(counts, np.ones(_PAPER_LEVELS)).max() >= _PAPER_SHARE * counts.sum()


def alignments(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Pair by pair: the cosine of their local light and shade, at the shift that fits best."""
    one, other, shifts = _reliefs(some), _reliefs(others), np.arange(-_REACH, _REACH + 1)
    shape = [_RELIEF + _REACH] * 2
    spectrum = scipy.fft.rfft2(one, shape) * scipy.fft.rfft2(other, shape).conj()
    products = scipy.fft.irfft2(spectrum, shape)[:, shifts[:, None], shifts]
    moved = np.arange(_RELIEF) - shifts[:, None]
    overlap = ((moved >= 0) & (moved < _RELIEF)).astype(np.float32)
    energies = (overlap @ one**2 @ overlap.T) * (overlap[::-1] @ other**2 @ overlap[::-1].T)
    return (products / np.sqrt(energies + 1e-6)).max(axis=(1, 2))


def _reliefs(signatures: np.ndarray) -> np.ndarray:
    """How much lighter each place is than its neighbourhood, in units of the contrast there."""

    def blurred(grey: np.ndarray, sigma: float) -> np.ndarray:
        blur = scipy.ndimage.gaussian_filter1d(np.eye(_RELIEF, dtype="f4"), sigma, mode="nearest")
        return blur.T @ grey @ blur

    shades = signatures["shades"] / np.maximum(_WEIGHTS, 1).astype(np.float32)
    waves = scipy.fft.dct(np.eye(_RELIEF, dtype="f4"), norm="ortho")[:, :_FREQUENCIES]
    detail = (grey := waves @ shades @ waves.T) - blurred(grey, 1.5)
    faint = np.square(detail).mean(axis=(1, 2), keepdims=True) / 4 + 1e-6
    return detail / np.sqrt(blurred(detail**2, 3) + faint)


def layouts(signatures: np.ndarray) -> np.ndarray:
    """(n, d), of unit length: roughly where each picture is light, whatever its exposure."""
    lowest = np.s_[..., :_LAYOUT, :_LAYOUT]
    return _flat_and_unit(signatures["shades"][lowest] / np.maximum(_WEIGHTS[lowest], 1))


def _flat_and_unit(shades: np.ndarray) -> np.ndarray:
    flat = shades.reshape(len(shades), shades.shape[1] * shades.shape[2])
    return flat / np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1e-6)
