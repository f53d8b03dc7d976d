import io

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from morelike.errors import TooLarge
from morelike.media.decoding import Unreadable, decode, read_header
from tests.support import encoded, noise


def shown(content, max_megapixels=500):
    return np.asarray(decode(io.BytesIO(content), max_megapixels).picture, int)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_picture_is_shown_upright(format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = noise(1, (80, 48))
    content = encoded(stored, format, exif=exif.tobytes())
    stored.info["exif"] = exif.tobytes()
    upright = ImageOps.exif_transpose(stored)
    assert abs(shown(content) - np.asarray(upright)).mean() < 8
    for header in (read_header(io.BytesIO(content)), decode(io.BytesIO(content), 500).header):
        assert (header.width, header.height) == upright.size


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_black_lines_on_a_transparent_ground_lie_on_white(mode):
    picture = Image.new("RGBA", (8, 8), (0, 0, 0, 0))
    picture.paste((0, 0, 0, 255), (0, 0, 4, 8))
    pixels = shown(encoded(picture.convert(mode)))
    assert (pixels[:, :4] == 0).all() and (pixels[:, 4:] == 255).all()


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_and_not_clipped(format):
    picture = Image.fromarray(np.uint16([[0, 0x4000, 0x8000, 0xFFFF]]))
    assert shown(encoded(picture, format))[0, :, 0].tolist() == [0, 64, 128, 255]


def test_cmyk_has_its_colours():
    cyan = Image.new("CMYK", (16, 16), (255, 0, 0, 0))
    assert shown(encoded(cyan, "JPEG"))[8, 8] == pytest.approx([0, 255, 255], abs=3)


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    red = Image.new("RGB", (4, 4), "red")
    assert shown(encoded(red, icc_profile=swapped))[0, 0] == pytest.approx([0, 255, 0], abs=3)
    assert shown(encoded(red, icc_profile=b"nonsense"))[0, 0].tolist() == [255, 0, 0]


@pytest.mark.parametrize(("gamma", "grey"), [(100_000, 188), (45_455, 128), (0, 128)])
def test_the_gamma_of_a_png_is_applied(gamma, grey):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", gamma.to_bytes(4))
    assert (shown(encoded(Image.new("L", (4, 4), 128), pnginfo=chunks)) == grey).all()


def test_an_animation_shows_its_first_frame():
    red, blue = (Image.new("RGB", (4, 4), colour) for colour in ("red", "blue"))
    content = encoded(red, "GIF", save_all=True, append_images=[blue])
    assert shown(content)[0, 0].tolist() == [255, 0, 0]


def test_a_large_picture_is_reduced_but_keeps_its_size():
    decoded = decode(io.BytesIO(encoded(noise(1, (4000, 3000)), "JPEG")), 500)
    assert (decoded.header.width, decoded.picture.size) == (4000, (500, 375))


def test_faults_have_their_reasons():
    whole = encoded(noise(1, (400, 300)), "JPEG")
    for content, reason in [
        (b"", "empty"),
        (whole[: len(whole) // 2], "cut short"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
    ]:
        with pytest.raises(Unreadable, match=reason):
            shown(content)
    with pytest.raises(TooLarge, match="megapixels"):
        shown(whole, max_megapixels=0.1)
