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
