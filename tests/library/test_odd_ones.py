import re

from tests.support import class_of, ids


def test_strangers_in_an_album_come_first_wherever_it_is_listed(api, client, digits):
    by_class = {
        name: [i["id"] for i in api.images(digits) if class_of(i) == name] for name in "017"
    }
    strangers = {by_class["1"][0], by_class["7"][0]}
    new = {"collection_id": digits, "name": "zeros"}
    id = api.post("/albums", new | {"image_ids": [*by_class["0"], *strangers]})["id"]
    found = api.items(f"/albums/{id}/odd-ones-out")
    assert set(ids(found[:2])) == strangers and len(found) == len(by_class["0"]) + 2
    assert found[1]["oddness"] > found[2]["oddness"] >= found[-1]["oddness"]
    assert api.get(f"/albums/{id}/odd-ones-out", limit=2, offset=1)["items"] == found[1:3]

    page = client.get(f"/albums/{id}?sort=odd").text
    assert [*map(int, re.findall(r'data-view="(\d+)"', page))] == ids(found)
    exported = api.table(f"/albums/{id}", sort="odd")
    assert [line["path"] for line in exported] == [image["path"] for image in found]
    kept = api.post("/albums", new | {"filters": {"album_id": id}, "sort": "odd", "first": 2})
    assert ids(api.items(f"/albums/{kept['id']}/images")) == ids(found[:2])


def test_filters_decide_which_pictures_are_compared(api, digits):
    route = f"/collections/{digits}/odd-ones-out"
    zeros = api.items(route, folder="0")
    album = api.post("/albums", {"collection_id": digits, "name": "a", "image_ids": ids(zeros)})
    assert {class_of(image) for image in zeros} == {"0"} and len(api.items(route)) == 300
    assert api.items(f"/albums/{album['id']}/odd-ones-out") == zeros
    assert api.items(route, folder="nowhere") == []
    assert [image["oddness"] for image in api.items(route, file_name="0000")] == [0]
    api.refusal(404, "GET", "/albums/99/odd-ones-out")
    assert "another" in api.refusal(422, "GET", f"/albums/{album['id']}/odd-ones-out", album_id=99)
