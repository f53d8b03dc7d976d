import io

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageCms

from morelike.errors import TooLarge
from morelike.media.decoding import Unreadable
from tests.media.support import exif, gap, psd, read_header, shown, upright
from tests.support import encoded, noise

PICTURE = noise(1, (50, 30))
VALUES = np.asarray(PICTURE)
BANDS = VALUES.transpose(2, 0, 1)


@pytest.mark.parametrize("version", [1, 2], ids=["PSD", "PSB"])
@pytest.mark.parametrize("packed", [False, True])
def test_a_photoshop_file_is_shown_in_every_mode_and_depth(version, packed):
    indexed, selection = PICTURE.quantize(256), np.zeros_like(BANDS[:1])
    palette = np.resize(np.uint8(indexed.getpalette()), (256, 3)).T.tobytes()
    for bands, mode, wanted in [
        (BANDS, 3, PICTURE),
        (BANDS.astype("u2") * 257, 3, PICTURE),
        ((BANDS / 255).astype("f4") ** 2.2, 3, PICTURE),
        (np.concatenate([BANDS, selection]), 3, PICTURE),
        (BANDS[:1], 1, PICTURE.getchannel(0)),
        (np.asarray(indexed)[None], 2, indexed),
        (np.concatenate([BANDS, 255 - selection]), 4, PICTURE),
    ]:
        assert gap(psd(bands, mode, version, packed, palette=palette), wanted) < 2, mode


def test_a_photoshop_file_in_lab_has_its_colours():
    red = np.full((4, 4, 3), [138, 128 + 81, 128 + 70], "u1").transpose(2, 0, 1)
    assert shown(psd(red, 9))[0, 0] == pytest.approx([255, 0, 0], abs=8)


def test_a_photoshop_file_with_no_merged_picture_or_no_end_says_so():
    with pytest.raises(Unreadable, match="Maximize Compatibility"):
        shown(psd(BANDS, 3, resources={1057: b"\0\0\0\1\0"}))
    for packed in (False, True):
        with pytest.raises(Unreadable, match="cut short"):
            shown(psd(BANDS, 3, packed=packed)[:-500])


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize("container", [False, True])
def test_jpeg_xl_is_shown_at_every_depth(lossless, container):
    light = (VALUES / 255) ** 2.2  # imagecodecs marks more than eight bits as linear light.
    for values, options, wanted in [
        (VALUES, {}, PICTURE),
        (np.uint16(light * 65_535), {}, PICTURE),
        (np.uint16(light * 4095), {"bitspersample": 12}, PICTURE),
        (np.float32(light), {}, PICTURE),
        (VALUES[..., 0].copy(), {}, PICTURE.getchannel(0)),
        (np.dstack([VALUES, 0 * VALUES[..., 0]]), {}, Image.new("RGB", PICTURE.size, "white")),
    ]:
        options |= {"lossless": lossless, "usecontainer": container, "effort": 1}
        assert gap(imagecodecs.jpegxl_encode(values, **options), wanted) < 6, options


@pytest.mark.parametrize("size", [(8, 8), (64, 48), (96, 64), (160, 90), (7, 300), (9000, 3)])
def test_the_size_of_a_jpeg_xl_is_known_before_it_is_decoded(size):
    start = imagecodecs.jpegxl_encode(np.zeros(size[::-1], "u1"), effort=1)[:12]
    header = read_header(io.BytesIO(start))
    assert (header.width, header.height, header.media_type) == (*size, "image/jxl")
    with pytest.raises(TooLarge):
        shown(start, max_megapixels=1e-5)


def test_a_jpeg_packed_as_jpeg_xl_keeps_its_orientation_colours_and_camera():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    tags = exif(Orientation=6, Model="One")
    original = encoded(PICTURE, "JPEG", quality=95, exif=tags, icc_profile=swapped)
    content = imagecodecs.jpegxl_encode_jpeg(original)
    assert gap(content, upright(Image.fromarray(VALUES[..., [1, 0, 2]]), 6)) < 8
    assert read_header(io.BytesIO(content)).camera == "One"
