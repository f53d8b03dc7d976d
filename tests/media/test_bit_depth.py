"""16-bit files that use fewer bits are shown bright, and dark photographs stay dark."""

import io
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from tests.media.support import gap, shown, upright
from tests.support import noise

PICTURE = noise(1, (48, 32))
PICTURE.putpixel((0, 0), (255, 255, 255))
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def tiff(values, **options):
    photometric = "rgb" if values.ndim == 3 else "minisblack"
    tifffile.imwrite(file := io.BytesIO(), values, photometric=photometric, **options)
    return file.getvalue()


def png(values, kind=b"", content=b""):
    whole = imagecodecs.png_encode(values)
    chunk = len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)
    return whole[:33] + chunk * bool(kind) + whole[33:]


def up_to(top, picture=PICTURE):
    return np.uint16(np.asarray(picture) / 255 * top)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
@pytest.mark.parametrize("write", [tiff, png, lambda v: tiff(v, byteorder=">", compression="lzw")])
def test_the_bits_in_use_set_the_range(bits, mode, write):
    picture = PICTURE.convert(mode)
    assert gap(write(up_to(2**bits - 1, picture)), picture) < 1


@pytest.mark.parametrize("write", [tiff, png])
def test_alpha_may_use_all_the_bits(write):
    values = up_to(4095, PICTURE.convert("RGBA"))
    values[..., 3] = 65_535
    assert gap(write(values), PICTURE) < 1


def test_a_twelve_bit_picture_is_shown_upright():
    assert gap(tiff(up_to(4095), extratags=[(274, "H", 1, 6)]), upright(PICTURE, 6)) < 1


def test_a_depth_that_the_file_states_keeps_a_dim_picture_dim():
    dim, grey = up_to(1000, PICTURE.convert("L")), Image.fromarray(up_to(62, PICTURE).astype("u1"))
    for content in (tiff(dim, extratags=[(281, "H", 1, 4095)]), png(dim, b"sBIT", b"\x0c")):
        assert gap(content, grey.convert("L")) < 1


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_microscope_may_name_its_camera(mode):
    picture = PICTURE.convert(mode)
    assert gap(tiff(up_to(4095, picture), extratags=[(272, "s", 0, "ORCA-Flash")]), picture) < 1


@pytest.mark.parametrize("hot", [65_535, 32_768])
@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("write", [tiff, png])
def test_a_hot_pixel_is_white_and_does_not_set_the_range(write, mode, hot):
    values = up_to(4095, picture := PICTURE.convert(mode))
    values[0, 0] = hot
    assert gap(write(values), picture) < 1 and shown(write(values))[0, 0].min() == 255


DARK = {
    "a profile": tiff(up_to(4000), iccprofile=PROFILE),
    "a camera": tiff(up_to(4000), extratags=[(272, "s", 0, "EOS R5"), (33437, "2I", 1, (28, 10))]),
    "a PNG in sRGB": png(up_to(4000), b"sRGB", b"\0"),
    "a PNG with a profile": png(up_to(4000), b"iCCP", b"p\0\0" + zlib.compress(PROFILE)),
    "widened from 8 bits": tiff(up_to(15) * 257),
    "shifted from 8 bits": png(up_to(15) * 256),
    "far from the top of 14 bits": tiff(up_to(9000)),
    "black": png(up_to(0)),
}


@pytest.mark.parametrize("content", DARK.values(), ids=DARK)
def test_a_dark_photograph_stays_dark(content):
    assert shown(content).max() <= 36
