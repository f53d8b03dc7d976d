"""Reads the header of a JPEG XL codestream (ISO/IEC 18181-1).

imagecodecs gives only the pixels. The size is needed before they are decoded, to apply the limits,
and the orientation, the depth and the colour encoding are needed to show them.
"""

from typing import NamedTuple

from morelike.media.colour import Encoding

MAX_BYTES = 2**16
_RATIOS = {1: (1, 1), 2: (12, 10), 3: (4, 3), 4: (3, 2), 5: (16, 9), 6: (5, 4), 7: (2, 1)}
_ALPHA, _SPOT_COLOUR, _COLOUR_FILTER = 0, 2, 5
_RGB, _XYB, _CUSTOM = 0, 2, 2


class Header(NamedTuple):
    size: tuple[int, int]
    orientation: int = 1
    bits: int = 8
    channels: int = 3  # Of colour.
    extra_channels: tuple[int, ...] = ()  # Their kinds.
    encoding: Encoding = Encoding()

    @property
    def has_alpha(self) -> bool:
        return _ALPHA in self.extra_channels


class _Bits:
    def __init__(self, content: bytes) -> None:
        self._rest = int.from_bytes(content, "little")

    def take(self, count: int = 1) -> int:
        value, self._rest = self._rest % 2**count, self._rest >> count
        return value

    def number(self, *choices: tuple[int, int]) -> int:
        """Two bits choose one of four pairs: an offset, and how many bits to add to it."""
        offset, count = choices[self.take(2)]
        return offset + self.take(count)

    def enum(self) -> int:
        return self.number((0, 0), (1, 0), (2, 4), (18, 6))


def parse(codestream: bytes) -> Header:
    bits = _Bits(codestream[2:MAX_BYTES])
    size, orientation = _size(bits), 1
    if bits.take():  # All else is the default.
        return Header(size)
    if bits.take():
        orientation = 1 + bits.take(3)
        for skip in (_size, _skip_preview, _skip_animation):
            if bits.take():
                skip(bits)
    depth = _depth(bits)
    bits.take()
    count = bits.number((0, 0), (1, 0), (2, 4), (1, 12))
    extra_channels = tuple(_extra_channel(bits) for _ in range(count))
    channels, encoding = _colours(bits, is_lossy=bool(bits.take()))
    return Header(size, orientation, depth, channels, extra_channels, encoding)


def _size(bits: _Bits) -> tuple[int, int]:
    in_eights = bits.take()

    def side() -> int:
        return 8 + 8 * bits.take(5) if in_eights else bits.number((1, 9), (1, 13), (1, 18), (1, 30))

    height, ratio = side(), _RATIOS.get(bits.take(3))
    return height * ratio[0] // ratio[1] if ratio else side(), height


def _skip_preview(bits: _Bits) -> None:
    in_eights = ((16, 0), (32, 0), (1, 5), (33, 9))
    side = in_eights if bits.take() else ((1, 6), (65, 8), (321, 10), (1345, 12))
    bits.number(*side)
    if not bits.take(3):
        bits.number(*side)


def _skip_animation(bits: _Bits) -> None:
    bits.number((100, 0), (1000, 0), (1, 10), (1, 30))
    bits.number((1, 0), (1001, 0), (1, 8), (1, 10))
    bits.number((0, 0), (0, 3), (0, 16), (0, 32))
    bits.take()


def _depth(bits: _Bits) -> int:
    if not bits.take():
        return bits.number((8, 0), (10, 0), (12, 0), (1, 6))
    depth = bits.number((32, 0), (16, 0), (24, 0), (1, 6))
    bits.take(4)  # The exponent of a floating-point value.
    return depth


def _extra_channel(bits: _Bits) -> int:
    if bits.take():
        return _ALPHA
    kind = bits.enum()
    _depth(bits)
    bits.number((0, 0), (3, 0), (4, 0), (1, 3))
    bits.take(8 * bits.number((0, 0), (0, 4), (16, 5), (48, 10)))  # Its name.
    bits.take({_ALPHA: 1, _SPOT_COLOUR: 64}.get(kind, 0))
    if kind == _COLOUR_FILTER:
        bits.number((1, 0), (0, 2), (3, 4), (19, 8))
    return kind


def _colours(bits: _Bits, is_lossy: bool) -> tuple[int, Encoding]:
    if bits.take():
        return 3, Encoding()
    has_profile, space = bits.take(), bits.enum()
    channels = 3 if space in (_RGB, _XYB) else 1
    if has_profile or space == _XYB:  # libjxl then decodes a lossy picture to linear sRGB.
        return channels, Encoding(transfer=1.0) if is_lossy else Encoding()
    if bits.enum() == _CUSTOM:
        _coordinates(bits, 2)  # The white point, which is shown as white whatever it is.
    primaries = bits.enum() if space == _RGB else 1
    custom = _coordinates(bits, 6) if primaries == _CUSTOM else None
    gamma = 1e7 / bits.take(24) if bits.take() else None
    named = Encoding.from_codes(primaries, 0 if gamma else bits.enum())
    return channels, Encoding(custom or named.primaries, gamma or named.transfer)


def _coordinates(bits: _Bits, count: int) -> tuple[float, ...]:
    packed = [bits.number((0, 19), (2**19, 19), (2**20, 20), (2**21, 21)) for _ in range(count)]
    return tuple((-(value + 1) if value % 2 else value) / 2e6 for value in packed)
