"""Which files count as pictures, and what is served of them."""

import io
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from morelike.indexing.read import one_file
from morelike.media import video
from tests.media.support import box, jpeg, psd
from tests.support import encoded, index, noise, put


def outcome(library, path):
    return one_file.read(path, library.encoder("pixels"), (), 500)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.exr", b"v/1\1\2\0\0\0", "EXR pictures cannot be read"),
        ("a.xcf", b"gimp xcf v011\0", "XCF pictures cannot be read"),
        ("wrong.jpg", b"qoif\0\0\0\1", "not a picture that can be read"),
        ("a.TGA", encoded(noise(1), "TGA"), "TGA pictures cannot be read"),
        ("a.svg", b"<svg/>", "SVG pictures cannot be read"),
        ("no suffix", encoded(noise(1))[:30], "damaged"),
        ("a.jxl", b"\xff\x0a" + bytes(9), "damaged"),
        ("a.psd", psd(np.zeros((1, 0, 4), "u1"), 1), "no width or no height"),
        ("a.psd", b"words", "not a picture"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_picture_that_cannot_be_read_has_its_reason(library, tmp_path, name, content, reason):
    assert reason in outcome(library, put(tmp_path, name, content)).reason


@pytest.mark.parametrize(
    "content",
    [
        b"BMW 320d, serviced on the ninth of March\n" * 9,
        b"BMI,weight\n",
        b"BM" + bytes(range(200)),
        b"GIF89a is the format that we use for the logo.\n",
        b"IIROC rules, 2011\n",
        b"MMORPG notes, caf\xe9\n",
        b"P1 2 3\n",
        b"\xff\x0a" + bytes(range(200)),
        b"RIFF\0\0\0\0WAVEfmt ",
        box(b"ftyp", b"isom\0\0\0\0"),
    ],
    ids=lambda content: repr(content[:6]),
)
def test_a_file_that_only_begins_like_a_picture_is_an_other_file(library, tmp_path, content):
    assert outcome(library, put(tmp_path, "notes.txt", content)) == one_file.NoPicture(None)


def test_a_video_that_cannot_be_read_is_not_even_opened(library, tmp_path, monkeypatch):
    videos = [put(tmp_path, name, bytes(99)) for name in ("a.mp4", "b.MOV", "c.mts")]
    encoder = library.encoder("pixels")
    with monkeypatch.context() as patch:
        patch.setattr(video, "can_be_read", lambda: False)
        patch.setattr(Path, "open", None)
        reasons = [one_file.read(each, encoder, (), 500).reason for each in videos]
    assert reasons == [video.NEEDS_EXTRA, video.NEEDS_EXTRA, None]


def test_a_jpeg_with_the_suffix_of_another_format_is_read(library, tmp_path):
    for name in ("a.nef", "a.tga", "a.txt"):
        assert outcome(library, put(tmp_path, name, jpeg())).header.media_type == "image/jpeg"


@pytest.mark.parametrize(
    ("module", "content", "extra"),
    [("pillow_heif", box(b"ftyp", b"heic\0\0\0\0"), "heic"), ("rawpy", b"IIU\0" + bytes(9), "raw")],
)
def test_a_missing_extra_is_named(library, tmp_path, monkeypatch, module, content, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"{extra} extra" in outcome(library, put(tmp_path, "picture", content)).reason


def test_the_preview_of_a_long_screenshot_stays_wide_enough_to_read(api, library, folder):
    sizes = {(1080, 9000): (720, 6000), (4000, 300): (4000, 300), (4, 70_000): (4, 65_000)}
    for number, size in enumerate(sizes):
        put(folder, f"{number}.png", encoded(Image.new("1", size)))
    index(library, folder)
    previews = [api.download(f"/images/{id}/preview") for id in (1, 2, 3)]
    assert [Image.open(io.BytesIO(content)).size for content in previews] == [*sizes.values()]


def test_a_thumbnail_that_is_damaged_on_disk_is_made_again(api, library, folder):
    put(folder, "a.png", 1)
    index(library, folder)
    (path,) = library.home(1).glob("thumbnails/*/*.jpg")
    whole = path.read_bytes()
    for damaged in (whole[:-1], whole[:300], bytes(len(whole)), b""):
        path.write_bytes(damaged)
        assert api.download("/images/1/thumbnail") == whole == path.read_bytes()
