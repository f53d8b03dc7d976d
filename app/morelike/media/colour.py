"""Turns a decoder's values into 8-bit sRGB on white."""

import io
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageCms

Primaries = tuple[float, ...]  # The x and y of red, of green and of blue.

SRGB_PRIMARIES = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
# By their numbers in ITU-T H.273, which AVIF, HEIF and JPEG XL use. The others are close to sRGB.
_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
_PRIMARIES = {9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046), 11: _P3, 12: _P3}
_GAMMAS = {5: 2.8, 8: 1.0, 17: 2.6}
_HDR_TRANSFERS = {16: "pq", 18: "hlg"}

_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
_D65 = (0.3127, 0.3290)
_HDR_WHITE_NITS = 203  # The brightness of white paper in an HDR picture, by ITU-R BT.2408.
_HIGHLIGHTS_FROM = 0.7  # Light above this share of white is compressed to fit the screen.
_BAND_PIXELS = 2**18


class Encoding(NamedTuple):
    """What a picture's values mean, where numbers say so and not an ICC profile."""

    primaries: Primaries = SRGB_PRIMARIES
    transfer: str | float = "srgb"  # Or "pq", "hlg", or a gamma.

    @classmethod
    def from_codes(cls, primaries: int, transfer: int) -> "Encoding":
        curve = _GAMMAS.get(transfer) or _HDR_TRANSFERS.get(transfer, "srgb")
        return cls(_PRIMARIES.get(primaries, SRGB_PRIMARIES), curve)


def in_eight_bits(picture: Image.Image) -> Image.Image:
    """The picture in mode L, LA, RGB, RGBA or CMYK."""
    if picture.mode.startswith(("I", "F")):  # `convert` would clip these, not scale them.
        values = np.asarray(picture)
        sixteen = picture.mode.startswith("I;16")
        grey = Image.fromarray(scaled(values, 16) if sixteen else stretched(values))
        if "transparency" in picture.info:
            grey.putalpha(Image.fromarray(values != picture.info["transparency"]))
        return grey
    if picture.has_transparency_data:
        return picture if picture.mode in ("LA", "RGBA") else picture.convert("RGBA")
    if picture.mode in ("L", "RGB", "CMYK"):
        return picture
    return picture.convert("L" if picture.mode == "1" else "RGB")


def scaled(values: np.ndarray, bits: int) -> np.ndarray:
    """Unsigned values of that many bits, or floats from 0 to 1, as bytes."""
    if values.dtype.kind == "f":
        return np.rint(np.nan_to_num(values).clip(0, 1) * 255).astype(np.uint8)
    if bits < 8:
        return values.astype(np.uint8) * np.uint8(255 // (2**bits - 1))
    return np.minimum(values >> (bits - 8), 255).astype(np.uint8)  # Hot pixels exceed the bits.


def stretched(values: np.ndarray) -> np.ndarray:
    """Values that have no agreed range, as bytes from the lowest to the highest."""
    values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    values -= values.min()
    return (values / (values.max() or 1) * 255).astype(np.uint8)


def from_linear(light: np.ndarray) -> np.ndarray:
    """Light from 0 to 1, as sRGB bytes."""
    light = np.nan_to_num(light).clip(0, 1)
    srgb = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return np.rint(255 * srgb).astype(np.uint8)


def in_srgb_on_white(picture: Image.Image, info: Mapping[Any, Any]) -> Image.Image:
    """`info` may hold an "icc_profile", an "encoding", or a PNG's "gamma", which count in turn."""
    alpha = picture.getchannel("A") if picture.mode.endswith("A") else None
    if alpha is not None:
        picture = picture.convert(picture.mode[:-1])
    gamma = None if "srgb" in info else info.get("gamma")
    if profile := info.get("icc_profile"):
        # Viewers ignore a profile that is broken, or that does not fit the picture.
        with suppress(ImageCms.PyCMSError):
            source = io.BytesIO(profile)
            picture = ImageCms.profileToProfile(picture, source, _SRGB, outputMode="RGB") or picture
    elif info.get("encoding", Encoding()) != Encoding():
        picture = _converted(picture.convert("RGB"), info["encoding"])
    elif gamma and abs(2.2 * gamma - 1) > 0.05:  # By convention, 1 / 2.2 means sRGB.
        table = from_linear(np.linspace(0, 1, 256) ** (1 / gamma))
        picture = picture.convert("RGB").point(table.tolist() * 3)
    picture = picture.convert("RGB")
    if alpha is None:
        return picture
    return Image.composite(picture, Image.new("RGB", picture.size, "white"), alpha)


def _converted(picture: Image.Image, encoding: Encoding) -> Image.Image:
    values = np.array(picture).reshape(-1, 3)
    to_xyz = _to_xyz(encoding.primaries)
    to_srgb = np.linalg.solve(_to_xyz(SRGB_PRIMARIES), to_xyz).astype(np.float32)
    table = _light(encoding.transfer).astype(np.float32)
    hdr, hlg = encoding.transfer in _HDR_TRANSFERS.values(), encoding.transfer == "hlg"
    peak = float(table[values.max()]) ** (1.2 if hlg else 1)
    for start in range(0, len(values), _BAND_PIXELS):  # In bands, to bound the memory.
        band = values[start : start + _BAND_PIXELS]
        light = table[band]
        if hlg:  # HLG stores the scene's light, to which a screen adds contrast.
            light *= (light @ to_xyz[1].astype(np.float32))[:, None] ** 0.2
        light = light @ to_srgb.T
        band[:] = from_linear(_tone_mapped(light, peak) if hdr and peak > 1 else light)
    return Image.fromarray(values.reshape(picture.height, picture.width, 3))


def _light(transfer: str | float) -> np.ndarray:
    """The light of each byte value, where white is 1. The HDR curves are ITU-R BT.2100's."""
    signal = np.linspace(0, 1, 256)
    if transfer == "pq":
        root = signal ** (1 / 78.84375)
        share = (root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)
        return 10_000 * share ** (1 / 0.1593017578125) / _HDR_WHITE_NITS
    if transfer == "hlg":
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(signal > 0.5, bright, signal**2 / 3)
        return scene * (1_000 / _HDR_WHITE_NITS) ** (1 / 1.2)
    if transfer == "srgb":
        return np.where(signal > 0.04045, ((signal + 0.055) / 1.055) ** 2.4, signal / 12.92)
    return signal ** float(transfer)


def _tone_mapped(light: np.ndarray, peak: float) -> np.ndarray:
    """Keep the hues and all but the highlights, and bring `peak` to 1 with Reinhard's curve."""
    room = 1 - _HIGHLIGHTS_FROM
    brightest = light.max(axis=1, keepdims=True).clip(_HIGHLIGHTS_FROM)
    excess, most = (brightest - _HIGHLIGHTS_FROM) / room, (peak - _HIGHLIGHTS_FROM) / room
    mapped = _HIGHLIGHTS_FROM + room * excess * (1 + excess / most**2) / (1 + excess)
    return light * mapped / brightest


def _to_xyz(primaries: Primaries) -> np.ndarray:
    x, y = np.array([*primaries, *_D65]).reshape(4, 2).T
    xyz = np.array([x, y, 1 - x - y])
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3] / y[3])
