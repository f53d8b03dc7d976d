"""The colours that an `nclx` box names. The signal values are those of ITU-R BT.2408."""

import io

import imagecodecs
import numpy as np
import pillow_heif
import pytest

from tests.media.support import exif, gap, shown, upright
from tests.support import noise

SRGB, BT2020, P3 = 1, 9, 12
LINEAR, SRGB_CURVE, PQ, HLG = 8, 13, 16, 18


def avif(values, primaries, transfer):
    options = {"primaries": primaries, "transfer": transfer, "matrix": 6, "speed": 10}
    return imagecodecs.avif_encode(np.uint16(values * 1023), 95, bitspersample=10, **options)


def heic(values, primaries, transfer):
    picture = pillow_heif.from_bytes(
        "RGB;16", values.shape[1::-1], np.uint16(values * 65_535).tobytes()
    )
    codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
    picture.save(content := io.BytesIO(), quality=95, matrix_coefficients=6, **codes)
    return content.getvalue()


def patches(write, signals, primaries, transfer):
    """How a row of plain patches is shown."""
    values = np.array([[np.broadcast_to(signal, 3) for signal in signals]])
    return shown(write(values.repeat(32, 0).repeat(32, 1), primaries, transfer))[16, 16::32]


@pytest.mark.parametrize("write", [avif, heic])
@pytest.mark.parametrize(("transfer", "white"), [(PQ, 0.58), (HLG, 0.75)])
def test_hdr_keeps_its_midtones_and_its_highlights_stay_apart(write, transfer, white):
    # A grey card has 26 of white's 203 nits, which is 100 in sRGB, and is 38% in both signals.
    black, card, paper, lamp = patches(write, [0, 0.38, white, white + 0.2], BT2020, transfer)
    assert black.max() < 3 and card == pytest.approx([100] * 3, abs=4)
    assert paper.min() > 230 and lamp.min() > paper.max() + 8


@pytest.mark.parametrize("write", [avif, heic])
@pytest.mark.parametrize(
    ("signal", "primaries", "transfer", "wanted"),
    [
        ((0.8, 0.4, 0.2), SRGB, SRGB_CURVE, (204, 102, 51)),
        ((0.8, 0.4, 0.2), P3, SRGB_CURVE, (219, 94, 31)),
        ((0.6, 0.4, 0.3), BT2020, SRGB_CURVE, (178, 92, 71)),
        (0.5, SRGB, LINEAR, (188, 188, 188)),
    ],
)
def test_wide_and_linear_colours_become_srgb(write, signal, primaries, transfer, wanted):
    assert patches(write, [signal], primaries, transfer)[0] == pytest.approx(wanted, abs=4)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_heic_is_shown_upright(orientation):
    picture, content = noise(1, (80, 64)), io.BytesIO()
    file = pillow_heif.from_bytes("RGB", picture.size, picture.tobytes())
    file.save(content, exif=exif(Orientation=orientation), quality=90)
    assert gap(content.getvalue(), upright(picture, orientation)) < 4
