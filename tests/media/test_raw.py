import io

import numpy as np
import pytest
from PIL import Image

from tests.media.support import dng, exif, gap, read_header, upright
from tests.support import encoded, index, noise, put


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("options", "tolerance"),
    [
        ({}, 4),
        ({"exif": exif(Make="A preview with EXIF, but no orientation")}, 4),
        ({"preview": "bitmap"}, 4),
        ({"preview": None}, 15),
    ],
    ids=["JPEG", "JPEG with EXIF", "bitmap", "no preview"],
)
def test_a_raw_file_is_upright_in_every_orientation(orientation, options, tolerance):
    picture = noise(1, (160, 120))
    content, wanted = dng(picture, orientation, **options), upright(picture, orientation)
    assert gap(content, wanted) < tolerance
    header = read_header(io.BytesIO(content))
    assert (header.width, header.height, header.media_type) == (*wanted.size, "image/x-dcraw")
    assert (header.taken_at, header.camera) == (None, "Maker Model")


@pytest.mark.parametrize("preview", ["JPEG", None])
def test_a_raw_file_can_be_uploaded(api, preview):
    picture = noise(1, (160, 120))
    files = {"file": ("photo", dng(picture, 6, preview))}
    upload = api.client.post("/api/v1/uploads", files=files).json()
    assert gap(api.download(f"/uploads/{upload['id']}/preview"), upright(picture, 6)) < 15


def test_a_raw_file_is_shown_upright_through_its_preview(api, library, folder):
    picture = noise(1, (160, 120))
    put(folder, "a.DNG", dng(picture, orientation=6)), put(folder, "broken.nef", b"II*\0")
    index(library, folder)
    (image,) = api.images(1)
    shown = np.asarray(Image.open(io.BytesIO(api.download("/images/1/preview"))), float)
    assert (image["width"], image["height"]) == (120, 160)
    assert abs(shown - np.asarray(picture.transpose(Image.Transpose.ROTATE_270))).mean() < 4
    assert "RAW file is damaged" in api.items("/collections/1/skipped")[0]["reason"]


def test_a_raw_and_a_jpeg_of_one_name_share_a_tile_and_both_are_exported(api, library, folder):
    put(folder, "a.dng", dng(noise(1, (160, 120)))), put(folder, "A.JPG", encoded(noise(1), "JPEG"))
    put(folder, "b.png", 2)
    index(library, folder)
    session = api.start(1, 3)
    assert [image["path"] for image in api.items(f"{session}/batch")] == ["A.JPG"]
    api.label(session, {1: True})
    for page in ("/collections/1", session):
        assert 'alt="a.dng"' not in api.client.get(page).text
    assert {row["path"] for row in api.table(session)} == {"A.JPG", "a.dng", "b.png"}


def test_a_raw_file_that_loses_its_jpeg_gets_its_own_vector_back(api, library, folder):
    put(folder, "a.dng", dng(noise(1, (160, 120)))), put(folder, "a.jpg", encoded(noise(1), "JPEG"))
    index(library, folder)
    (folder / "a.jpg").rename(folder / "b.jpg")
    assert index(library, folder).encoded == 1
    assert [image["path"] for image in api.items(f"{api.start(1, 2)}/batch")] == ["a.dng"]


def test_a_pair_is_one_pick_and_both_its_files_are_exported(api, library, folder):
    put(folder, "a.dng", dng(noise(1, (160, 120)))), put(folder, "a.jpg", encoded(noise(1), "JPEG"))
    put(folder, "b.png", 2), put(folder, "c.png", 3)
    attribute = api.attribute(index(library, folder).id, best=1)
    api.compare(attribute, (2, 3, "left"), (2, 4, "left"))
    assert [image["path"] for image in api.items(f"{attribute}/best")] == ["a.jpg"]
    assert {row["path"] for row in api.table(attribute, scope="best")} == {"a.dng", "a.jpg"}
    page = api.client.get(attribute).text
    assert 'id="pick-2"' in page and 'alt="a.dng"' not in page


def test_the_first_few_of_any_list_count_a_pair_once_and_never_part_it(api, library, folder):
    for seed, name in enumerate("abc"):
        put(folder, f"{name}.dng", dng(noise(seed, (160, 120))))
        put(folder, f"{name}.jpg", encoded(noise(seed), "JPEG"))
    scale, session = api.attribute(index(library, folder).id), api.start(1, 2)
    api.compare(scale, (2, 4, "left"), (4, 6, "left"))
    api.label(session, {4: True, 6: False})
    wanted = ["a.dng", "a.jpg", "b.dng", "b.jpg"]
    for source in ({"attribute_id": 1}, {"session_id": 1}, {"image_ids": [2, 4, 6, 1, 3, 5]}):
        body = {"collection_id": 1, "name": "two", "first": 2, **source}
        album = f"/albums/{api.post('/albums', body, status=201)['id']}"
        assert sorted(image["path"] for image in api.items(f"{album}/images")) == wanted
    for route in (scale, session, album):
        assert sorted(row["path"] for row in api.table(route, first=1)) == wanted[:2]
    assert {row["path"] for row in api.table(scale, first=1, reverse=True)} == {"c.dng", "c.jpg"}
