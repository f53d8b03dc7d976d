import io
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from morelike.errors import TooLarge
from morelike.media.decoding import Unreadable, decode
from tests.media.support import exif, gap, png, read_header, shown, upright, xmp
from tests.support import encoded, noise


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_picture_is_shown_upright(format, orientation):
    stored = noise(1, (80, 48))
    content = encoded(stored, format, exif=exif(Orientation=orientation))
    wanted = upright(stored, orientation)
    assert gap(content, wanted) < 8
    for header in (read_header(io.BytesIO(content)), decode(io.BytesIO(content), 500).header):
        assert (header.width, header.height) == wanted.size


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


@pytest.mark.parametrize(
    "options",
    [{}, {"progressive": True}, {"restart_marker_blocks": 3}, {"optimize": True, "subsampling": 0}],
    ids=str,
)
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_jpeg_may_lack_its_last_bytes_but_not_most_of_itself(mode, options):
    picture = noise(1, (400, 300)).convert(mode)
    whole = encoded(picture, "JPEG", quality=90, **options)
    assert (shown(whole[:-2]) == shown(whole)).all()
    for missing in (1, 3, 200):
        assert gap(whole[:-missing], picture) < 3
    for share in (0.01, 0.2, 0.45):
        with pytest.raises(Unreadable, match="cut short"):
            shown(whole[: int(share * len(whole))])


@pytest.mark.parametrize("subsampling", [0, 2])
def test_a_jpeg_may_lack_a_tenth_of_its_rows(subsampling):
    values = np.random.default_rng(0).integers(0, 256, (800, 64, 3), "u1")  # Rows of equal weight.
    whole = encoded(Image.fromarray(values), "JPEG", subsampling=subsampling)
    assert (shown(whole[: int(0.92 * len(whole))])[:700] == shown(whole)[:700]).all()
    with pytest.raises(Unreadable, match="cut short"):
        shown(whole[: int(0.87 * len(whole))])


@pytest.mark.parametrize("size", [(1, 1), (16, 16), (33, 17), (64, 48)])
def test_a_tiny_jpeg_may_lack_its_end_marker(size):
    whole = encoded(noise(1).resize(size), "JPEG")
    assert (shown(whole[:-2]) == shown(whole)).all()


@pytest.mark.parametrize("colour", ["black", "gray", "white"])
def test_a_plain_ground_is_not_taken_for_the_missing_part_of_a_jpeg(colour):
    picture = Image.new("RGB", (400, 300), colour)
    assert gap(encoded(picture, "JPEG")[:-2], picture) < 1


@pytest.mark.parametrize("at_end", [False, True])
def test_odd_text_does_not_spoil_a_png(at_end):
    packet = zlib.compress(xmp(elements=" " * 40_000_000), 1)
    for content in (
        png(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + packet, at_end),
        png(b"zTXt", b"Comment\0\0" + packet, at_end),
        png(b"zTXt", b"Creation Time\0\7not compressed", at_end),
        png(b"tEXt", b"Comment\0words", at_end, checksum=1),
        png(b"tEXt", b"gamma\0words", at_end),
        png(b"tIME", bytes(7), at_end, checksum=1),
    ):
        assert gap(content, noise(1)) == 0


def test_a_png_may_lack_its_last_chunk_but_none_of_its_pixels():
    whole = encoded(noise(1))
    assert gap(whole[:-12], noise(1)) == 0
    with pytest.raises(Unreadable, match="cut short"):
        shown(whole[: len(whole) // 2])


@pytest.mark.parametrize("at_end", [False, True])
def test_a_png_is_turned_wherever_its_orientation_lies(at_end):
    block = exif(Orientation=6)
    for kind, content in [
        (b"eXIf", block[6:]),
        (b"tEXt", b"Raw profile type exif\0\nexif\n  32\n" + block.hex().encode()),
        (b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + xmp('tiff:Orientation="6"')),
    ]:
        assert gap(png(kind, content, at_end), upright(noise(1), 6)) == 0


@pytest.mark.parametrize("size", [(1, 50_000_000), (50_000_000, 1)])
def test_a_picture_with_too_long_a_side_is_refused_before_it_is_decoded(size):
    content = bytearray(
        encoded(noise(1))
    )  # Its pixels do not fit the size, so decoding would fail.
    content[16:24] = size[0].to_bytes(4) + size[1].to_bytes(4)
    content[29:33] = zlib.crc32(content[12:29]).to_bytes(4)
    with pytest.raises(TooLarge, match="the limit for a side is 1,000,000"):
        shown(content)
