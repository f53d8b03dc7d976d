"""A loader that only opens a file with Pillow gets the picture that morelike shows."""

import io
import zlib

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from morelike.media import plain_pictures
from tests.exchange.support import sorted_by
from tests.exchange.test_training_sets import write_folders, zipped
from tests.media import test_bit_depth as deep
from tests.media.support import dng, exif, gap, png, upright
from tests.support import encoded, index, noise, put

PICTURE = noise(1, (160, 120))
SEE_THROUGH = Image.merge("RGBA", (*PICTURE.split(), PICTURE.getchannel(0)))
TURNED = exif(Orientation=6)
OTHER_COLOURS = deep.PROFILE.replace(b"rXYZ", b"tXYZ").replace(b"gXYZ", b"rXYZ")
OTHER_COLOURS = OTHER_COLOURS.replace(b"tXYZ", b"gXYZ")
AWKWARD_FILES = {
    "turned.jpg": encoded(PICTURE, "JPEG", exif=TURNED),
    "turned.png": encoded(PICTURE, "PNG", exif=TURNED),
    "mirrored.webp": encoded(PICTURE, "WEBP", exif=exif(Orientation=2)),
    "no end.jpg": encoded(PICTURE, "JPEG")[:-2],
    "ends early.jpg": encoded(noise(2, (160, 400)), "JPEG")[:-100],
    "profile.jpg": encoded(PICTURE, "JPEG", icc_profile=OTHER_COLOURS),
    "long text.png": png(b"zTXt", b"k\0\0" + zlib.compress(bytes(2**21))),
    "long text at the end.png": png(b"iTXt", b"k\0\1\0\0\0" + zlib.compress(b"a" * 2**21), True),
    "bad checksum.png": png(b"tEXt", b"k\0v", checksum=1),
    "linear.png": png(b"gAMA", (100_000).to_bytes(4)),
    "see-through.png": encoded(SEE_THROUGH),
    "see-through.webp": encoded(SEE_THROUGH, "WEBP"),
    "palette.png": encoded(SEE_THROUGH.quantize()),
    "16 bits.png": deep.png(deep.up_to(65_535, PICTURE.convert("L"))),
    "12 bits.png": deep.png(deep.up_to(4095)),
    "12 bits.tif": deep.tiff(deep.up_to(4095)),
    "floats.tif": deep.tiff(np.float32(PICTURE) / 255),
}
PLAIN_FILES = {
    "plain.jpg": encoded(PICTURE, "JPEG", exif=exif(Orientation=1)),
    "sRGB.jpg": encoded(PICTURE, "JPEG", icc_profile=deep.PROFILE),
    "with a clip.jpg": encoded(noise(3, (1200, 1100)), "JPEG") + b"a motion photo's clip",
    "grey.jpg": encoded(PICTURE.convert("L"), "JPEG"),
    "opaque.png": encoded(PICTURE.convert("RGBA")),
    "short text.png": png(b"tEXt", b"k\0v"),
    "plain.tif": encoded(PICTURE, "TIFF"),
    "plain.bmp": encoded(PICTURE, "BMP"),
    "plain.webp": encoded(PICTURE, "WEBP"),
}


def exported(api, library, folder, files, format="zip"):
    for name, content in files.items():
        put(folder, name, content)
    route = sorted_by(api, index(library, folder).id, lambda image: "all")
    if format == "zip":
        return {name.removeprefix("all/"): data for name, data in zipped(api, route)[0].items()}
    write_folders(library, format, out := folder.parent / "out")
    links = {file.name for file in out.glob("all/*") if file.is_symlink()}
    assert links == (files.keys() & PLAIN_FILES if format == "links" else set())
    return {file.name: file.read_bytes() for file in out.glob("all/*")}


@pytest.mark.parametrize("format", ["zip", "copies", "links"])
def test_awkward_files_are_written_anew_and_the_others_stay_as_they_are(
    api, library, folder, monkeypatch, format
):
    files = AWKWARD_FILES | PLAIN_FILES
    found = exported(api, library, folder, files, format)
    assert found.keys() == files.keys()
    assert {name for name in files if found[name] == files[name]} == PLAIN_FILES.keys()
    assert all((folder / name).read_bytes() == content for name, content in files.items())
    monkeypatch.setattr(PngImagePlugin, "MAX_TEXT_CHUNK", 2**20)  # As other programs have it.
    for name, content in AWKWARD_FILES.items():
        loaded = Image.open(io.BytesIO(found[name]))
        assert gap(content, loaded) < 3, name
        assert loaded.getexif().get(274, 1) == 1, name  # Hugging Face would turn it again.


def test_a_picture_too_large_for_pillow_is_made_smaller(api, library, folder, monkeypatch):
    monkeypatch.setattr(plain_pictures, "MOST_PIXELS", 80 * 60)
    found = exported(api, library, folder, {"a.png": encoded(PICTURE)})
    assert Image.open(io.BytesIO(found["a.png"])).size == (80, 60)


@pytest.mark.parametrize(("shrink", "tolerance"), [(1, 5), (4, 15)])
def test_a_raw_file_is_upright_at_its_full_size(api, library, folder, shrink, tolerance):
    found = exported(api, library, folder, {"a.dng": dng(PICTURE, 6, shrink=shrink)})
    assert gap(found["a.dng.jpg"], upright(PICTURE, 6)) < tolerance


def test_a_file_that_was_damaged_since_the_scan_is_refused_before_the_zip(api, library, folder):
    file = put(folder, "a.png", 1)
    route = sorted_by(api, index(library, folder).id, lambda image: "all")
    file.write_bytes(b"damaged since")
    assert "a.png could not be read" in api.refusal(409, "GET", f"{route}/export", format="zip")
