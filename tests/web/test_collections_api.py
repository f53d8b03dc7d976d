import io

import pytest
from PIL import Image

from tests.support import encoded, ids, index, noise, put

pytestmark = pytest.mark.database


def test_a_folder_is_added_in_the_background_renamed_and_removed(api, folder, library):
    put(folder, "a.png", 1), put(folder, "b.png", b"broken")
    body = {"folder": str(folder), "encoder": "classic"}
    id = api.post("/collections", body, status=202)["id"]
    expected = {
        "name": "pictures",
        "encoder": "classic",
        "state": "ready",
        "images": 1,
        "skipped": 1,
    }
    assert api.settled(id).items() >= expected.items()
    assert api("PATCH", f"/collections/{id}", {"name": "mine"})["name"] == "mine"
    (image,) = ids(api.images(id))
    session = api.start(id, image)
    api("DELETE", f"/collections/{id}", status=204)
    api.refusal(404, "GET", session)
    assert not library.home(id).exists() and (folder / "a.png").exists()
    again = api.post("/collections", body)["id"]
    api.settled(again)
    assert again > id and ids(api.images(again))[0] > image


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"folder": "{}/absent"}, 422, "There is no folder"),
        ({"folder": "{}/a.png"}, 422, "is a file"),
        ({"folder": "relative"}, 422, "full path"),
        ({"folder": "{}/a\0b"}, 422, "not valid"),
        ({"folder": "/"}, 403, "MORELIKE_ROOTS"),
        ({"encoder": "clip"}, 422, "siglip2, dinov2, classic, gist, pixels"),
        ({"name": " "}, 422, "1 to 200 characters"),
        ({"colour": "red"}, 422, "colour is not a known field"),
    ],
)
def test_a_bad_folder_is_refused_and_changes_nothing(api, folder, change, status, cause):
    (folder / "a.png").touch()
    body = {key: value.format(folder) for key, value in ({"folder": "{}"} | change).items()}
    assert cause in api.refusal(status, "POST", "/collections", body)
    assert api.get("/collections") == {"total": 0, "items": []}


def test_lists_take_limit_and_offset(api, digits):
    route = f"/collections/{digits}/images"
    assert len(api.get(route)["items"]) == 100
    assert api.get(route, limit=3, offset=7) == {"total": 300, "items": api.images(digits)[7:10]}
    assert "limit" in api.refusal(422, "GET", route, limit=10_001)


def test_thumbnail_and_preview_are_upright_jpegs_whose_address_follows_edits(api, library, folder):
    exif = Image.Exif()
    exif[0x0112] = 6
    put(folder, "a.tif", encoded(noise(1, (3000, 1500)), "TIFF", exif=exif))
    (image,) = api.images(index(library, folder).id)
    assert (image["width"], image["height"]) == (1500, 3000)
    for kind, size in (("thumbnail", (200, 400)), ("preview", (1000, 2000))):
        picture = Image.open(io.BytesIO(api.client.get(image[f"{kind}_url"]).content))
        assert (picture.format, picture.size) == ("JPEG", size)
    put(folder, "a.tif", 2)
    assert api.images(index(library, folder).id)[0]["thumbnail_url"] != image["thumbnail_url"]


def test_an_upload_that_is_no_picture_is_refused(api, library):
    reply = api.upload(b"just words")
    assert reply.status_code == 422 and "not a picture" in reply.json()["error"]["message"]
    assert not (library.settings.data_dir / "uploads").exists()
