import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from morelike.errors import TooLarge
from morelike.media.formats import tiff
from tests.media.support import gap, read_header, shown, upright
from tests.support import noise

# Each band runs from 0 to 255, so that stretching it changes nothing.
PICTURE = noise(1, (48, 32))
PICTURE.putpixel((0, 0), (0, 0, 0)), PICTURE.putpixel((1, 0), (255, 255, 255))
SHARES = np.asarray(PICTURE) / 255
TYPES = ["u1", "u2", "u4", "i2", "i4", "f2", "f4", "f8"]


def written(*pages, **options):
    content = io.BytesIO()
    with tifffile.TiffWriter(content, byteorder=options.pop("byteorder", "<")) as writer:
        for page in pages:
            writer.write(page, **options)
    return content.getvalue()


def as_type(shares, type):
    return (shares * (1 if type[0] == "f" else np.iinfo(type).max)).astype(type)


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("compression", [None, "lzw"])
def test_every_type_of_value_is_shown_in_every_layout(type, byteorder, compression):
    colour, grey = as_type(SHARES, type), PICTURE.getchannel(0)
    bands, planes = np.dstack([colour, colour]), {"planarconfig": "separate"}
    # Pillow opens these, as their first band. Stored vectors are of that, so it has to stay.
    first_band = compression and f"{byteorder}{type}" in "<u1 >u1 <u2 >u2 <i2 <i4 <f4"
    inverted = as_type(1 - SHARES[..., 0], type)
    for name, (values, photometric, layout, wanted) in {
        "grey": (colour[..., 0], "minisblack", {}, grey),
        "white is zero": (inverted, "miniswhite", {}, grey),
        "colour": (colour, "rgb", {}, PICTURE),
        "tiles": (colour, "rgb", {"tile": (16, 16)}, PICTURE),
        "planes": (colour.transpose(2, 0, 1), "rgb", planes, PICTURE),
        "two bands": (colour[..., :2], "minisblack", {"planarconfig": "contig"}, grey),
        "six bands": (bands, "minisblack", {"planarconfig": "contig"}, PICTURE),
        "six planes": (
            bands.transpose(2, 0, 1),
            "minisblack",
            planes,
            grey if first_band else PICTURE,
        ),
    }.items():
        options = {"byteorder": byteorder, "compression": compression, **layout}
        assert gap(written(values, photometric=photometric, **options), wanted) < 1.5, name


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_values_of_an_odd_width_are_scaled(bits):
    values = (SHARES * (2**bits - 1) / 2).astype("u2")
    dim = Image.fromarray(np.asarray(PICTURE) // 2)
    assert gap(written(values, bitspersample=bits, photometric="rgb"), dim) < 1
    assert gap(written(values[..., 0], bitspersample=bits), dim.getchannel(0)) < 1


def test_a_floating_point_photograph_keeps_its_exposure_despite_a_highlight():
    values = (SHARES / 2).astype("f4")
    values[5, 5], values[6, 6] = 40, np.nan
    assert gap(written(values, photometric="rgb"), Image.fromarray(np.asarray(PICTURE) // 2)) < 1


def test_measurements_are_stretched_without_their_mark_for_no_data():
    values = np.dstack([SHARES, SHARES]) * 300 + 1000
    values[5, 5] = -9999
    options = {"planarconfig": "contig", "extratags": [(42113, "s", 0, "-9999")]}
    assert gap(written(values, photometric="minisblack", **options), PICTURE) < 1


@pytest.mark.parametrize(
    ("type", "mark"),
    [("i2", "-9999"), ("f4", "-9999"), ("f4", "-3.4028234663852886e+38"), ("f4", None)],
)
def test_the_gaps_in_a_map_of_heights_do_not_set_its_range(type, mark):
    values = (SHARES[..., 0] * 255 + 2000).round().astype(type)
    values[5, 5] = float(mark or "nan")
    tags = [(42113, "s", 0, mark)] if mark else []
    assert gap(written(values, compression="lzw", extratags=tags), PICTURE.getchannel(0)) < 1


@pytest.mark.parametrize("alpha", ["assocalpha", "unassalpha"])
def test_a_floating_point_picture_lies_on_white(alpha):
    values = np.full((4, 4, 4), [0.5 if alpha == "assocalpha" else 1, 0, 0, 0.5], "f4")
    content = written(values, photometric="rgb", extrasamples=[alpha])
    assert shown(content)[0, 0] == pytest.approx([255, 127, 127], abs=1)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_floating_point_picture_is_shown_upright(orientation):
    content = written(SHARES, photometric="rgb", extratags=[(274, "H", 1, orientation)])
    assert gap(content, upright(PICTURE, orientation)) < 1


def test_pages_are_counted_but_smaller_copies_are_not():
    page = np.asarray(PICTURE)
    with tifffile.TiffWriter(pyramid := io.BytesIO(), bigtiff=True) as writer:
        writer.write(page), writer.write(page[::2, ::2], subfiletype=1)
    files = [written(page), written(page, page, page), written(*SHARES.T[:2]), pyramid.getvalue()]
    assert [read_header(io.BytesIO(content)).pages for content in files] == [1, 3, 2, 1]


def test_too_many_bands_are_refused(monkeypatch):
    monkeypatch.setattr(tiff, "MAX_BYTES", SHARES.nbytes - 1)
    with pytest.raises(TooLarge, match="Export fewer bands"):
        shown(written(SHARES, photometric="rgb"))
