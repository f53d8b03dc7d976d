from PIL import Image

from tests.support import encoded, index, noise, put


def test_a_crop_finds_the_part_and_not_the_whole(api, library, folder):
    both = Image.new("RGB", (80, 30))
    both.paste(noise(1)), both.paste(noise(2), (40, 0))
    put(folder, "both.png", encoded(both)), put(folder, "left.png", 1), put(folder, "right.png", 2)
    index(library, folder)
    upload = api.post("/crops", {"image_id": 1, "box": [0.5, 0, 1, 1]})["id"]
    session = api.start(1, query={"upload_ids": [upload]})
    assert api.items(f"{session}/results")[0]["path"] == "right.png"
    assert "empty" in api.refusal(422, "POST", "/crops", {"image_id": 1, "box": [0.5, 0, 0.5, 1]})


def test_cropping_the_whole_picture_again_replaces_the_earlier_part(api, digits):
    session = api.start(digits, 1)
    for right in (50, 80):
        api.client.post(
            "/collections/1/crop?session_id=1&image_id=1", data={"percent": [0, 0, right, 90]}
        )
    assert api.get(session)["query"]["upload_ids"] == [2]
