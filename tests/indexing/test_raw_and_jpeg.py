"""A RAW file and a JPEG of one name share a tile only if they are one exposure."""

import pytest

from tests.media.support import dng, exif
from tests.support import encoded, images_of, index, noise, put

NOON = {"DateTimeOriginal": "2012:02:02 12:00:00"}
CASES = {
    "a second apart": (NOON, {"DateTimeOriginal": "2012:02:02 12:00:01"}, 2, True),
    "years apart": (NOON, {"DateTimeOriginal": "2021:11:11 12:00:00"}, 1, False),
    "two cameras": (NOON, NOON | {"Make": "Other", "Model": "One"}, 1, False),
    "undated and alike": (NOON, {}, 1, True),
    "undated and unlike": ({}, {}, 2, False),
}


@pytest.mark.parametrize(("raw_tags", "jpeg_tags", "seed", "paired"), CASES.values(), ids=CASES)
def test_only_one_exposure_is_paired(library, folder, raw_tags, jpeg_tags, seed, paired):
    put(folder, "e\u0301.dng", dng(noise(1, (160, 120)), exif=exif(**raw_tags)))
    put(folder, "\u00e9.jpg", encoded(noise(seed, (160, 120)), "JPEG", exif=exif(**jpeg_tags)))
    raw, jpeg = images_of(library, index(library, folder))
    assert (raw.companion_of == jpeg.id, raw.row == jpeg.row) == (paired, paired)
    changed = index(library, folder, encoder="classic", may_encode_again=True)
    assert changed.encoded == changed.rows == 2 - paired


PIXEL = "PXL_20240506_070809123"
NAMES = [
    (f"{PIXEL}.RAW-02.ORIGINAL.dng", f"{PIXEL}.RAW-01.COVER.jpg", True),
    (f"{PIXEL}.RAW-02.ORIGINAL.dng", f"{PIXEL}.RAW-01.MP.COVER.jpg", True),
    (f"{PIXEL}.NIGHT.RAW-02.ORIGINAL.dng", f"{PIXEL}.NIGHT.RAW-01.jpg", True),
    (f"{PIXEL}.TS-000-02.ORIGINAL.dng", f"{PIXEL}.TS-000-01.jpg", True),
    (f"{PIXEL}.dng", f"{PIXEL}.MP.jpg", True),
    ("IMG_20190101_120000.dng", "MVIMG_20190101_120000.jpg", True),
    ("WP_20140101_001_Pro__highres.dng", "WP_20140101_001_Pro.jpg", True),
    ("Camera/RAW/IMG_1.dng", "Camera/IMG_1.jpg", True),
    (f"{PIXEL}.RAW-02.ORIGINAL.dng", "PXL_20240506_070809456.RAW-01.COVER.jpg", False),
    ("2024-05-06.DSC001.dng", "2024-05-06.DSC002.jpg", False),
    ("12.00.01.dng", "12.00.02.jpg", False),
    ("straw/IMG_1.dng", "stIMG_1.jpg", False),
    ("a/IMG_1.dng", "b/IMG_1.jpg", False),
]


def pairs_in(library, folder):
    images = images_of(library, index(library, folder))
    path_of = {image.id: image.path for image in images}
    return {image.path: path_of[image.companion_of] for image in images if image.companion_of}


def put_exposure(folder, name, seed=1, format="JPEG", **tags):
    picture, block = noise(seed, (160, 120)), exif(**NOON | tags)
    is_raw = name.endswith(".dng")
    put(folder, name, dng(picture, exif=block) if is_raw else encoded(picture, format, exif=block))


@pytest.mark.parametrize(("raw", "jpeg", "paired"), NAMES)
def test_the_names_that_phones_give_are_paired(library, folder, raw, jpeg, paired):
    put_exposure(folder, raw), put_exposure(folder, jpeg, seed=2)
    assert pairs_in(library, folder) == ({raw: jpeg} if paired else {})


@pytest.mark.parametrize(("seed", "paired"), [(1, True), (2, False)])
def test_the_pictures_decide_if_a_phone_took_long_over_its_jpeg(library, folder, seed, paired):
    put_exposure(folder, f"{PIXEL}.dng")
    put_exposure(folder, f"{PIXEL}.NIGHT.jpg", seed, DateTimeOriginal="2012:02:02 12:00:06")
    assert bool(pairs_in(library, folder)) == paired


def test_of_several_jpegs_the_namesake_or_the_cover_is_taken(library, folder):
    wanted = {"1.dng": "1.jpg", "2.RAW-03.dng": "2.RAW-02.COVER.jpg"}
    for seed, name in enumerate(["1.COVER.jpg", "2.RAW-01.jpg", *wanted, *wanted.values()]):
        put_exposure(folder, name, seed)
    assert pairs_in(library, folder) == wanted


def test_a_heic_stands_for_its_raw_file_too(library, folder):
    pytest.importorskip("pillow_heif").register_heif_opener()
    put_exposure(folder, "IMG_1.dng"), put_exposure(folder, "IMG_1.heic", format="HEIF")
    assert pairs_in(library, folder) == {"IMG_1.dng": "IMG_1.heic"}
