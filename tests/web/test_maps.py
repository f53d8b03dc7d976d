"""The map of a list: its places, its colours, and answers to the pictures selected on it."""

from datetime import datetime

import numpy as np
import pytest
import sqlalchemy as sa

from morelike.learning.geometry import layout
from morelike.library import maps
from morelike.library.tables import Image
from tests.support import digit_of, ids, import_array, index, put


def nearest(places):
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    return (distances + np.diag(np.full(len(places), np.inf))).argmin(axis=1)


def places_of(items):
    return {each["id"]: (each["x"], each["y"]) for each in items}


def colours(api, collection, colour, **filters):
    query = {"colour": colour, **filters}
    reply = api.client.get(f"/collections/{collection}/map/colours", params=query)
    assert reply.status_code == 200, reply.text
    return dict(reply.json()["groups"])


def test_alike_pictures_lie_together_and_the_map_is_made_once(api, digits, library, monkeypatch):
    items = api.items(f"/collections/{digits}/map")
    assert ids(items) == ids(api.images(digits))
    places, classes = np.array([*places_of(items).values()]), np.array([*map(digit_of, items)])
    assert (classes[nearest(places)] == classes).mean() > 0.9
    assert (places.min(), places.max()) == (0, 1)
    monkeypatch.setattr(maps, "lay_out", None)
    assert api.get(f"/collections/{digits}/map", offset=298)["items"] == items[298:]


def test_the_same_pictures_give_the_same_map_however_they_are_listed(api, digits, library):
    threes = api.items(f"/collections/{digits}/map", folder="3")
    assert {*map(digit_of, threes)} == {3}
    (stored,) = (library.home(digits) / "maps").iterdir()
    stored.write_bytes(stored.read_bytes()[:-9])  # As a crash may leave it.
    album = api.collection(digits).new_album("threes", threes[::-1])
    assert api.items(f"/collections/{digits}/map", album_id=album.id) == threes[::-1]
    assert api.get(f"/collections/{digits}/map", folder="none") == {"total": 0, "items": []}
    assert "names no list" in api.refusal(422, "GET", f"/collections/{digits}/map", among="x")


def test_pictures_outside_the_sample_join_their_own_group(monkeypatch):
    monkeypatch.setattr(layout, "SAMPLE", 60)
    random, groups = np.random.default_rng(0), np.arange(900) % 3
    vectors = 1e20 * (10 * np.eye(8)[groups] + random.normal(size=(900, 8)))
    places = layout.lay_out(vectors, np.arange(900))
    assert (groups[nearest(places)] == groups).all()
    assert len(np.unique(places, axis=0)) > 850


@pytest.mark.parametrize("vectors", [[[1.0]], [[1.0], [2.0]], [[1.0], [2.0], [9.0]], [[1.0]] * 5])
def test_a_few_vectors_of_one_number_have_places(vectors):
    places = layout.lay_out(np.float32(vectors), np.arange(len(vectors)))
    assert places.shape == (len(vectors), 2) and (abs(places - 0.5) < 0.5001).all()


def test_only_the_latest_maps_are_kept(api, library, monkeypatch):
    monkeypatch.setattr(maps, "KEPT", 2)
    collection = library.collection(import_array(library, np.eye(4)))
    for row in range(4):
        maps.places_of(library, collection, np.array([row]))
    assert len([*(library.home(collection.id) / "maps").iterdir()]) == 2
    assert "data-images" not in api.client.get(f"/collections/{collection.id}/map").text


def test_it_is_coloured_by_the_folders_and_dates_that_tell_pictures_apart(api, library, folder):
    days = {"trip/a/x/1.png": (2020, 5, 1), "trip/b/2.png": (2020, 6, 1), "top.png": (2021, 6, 1)}
    for seed, path in enumerate([*days, "trip/3.png"]):
        put(folder, path, seed)
    collection = index(library, folder).id
    with library.database.write() as db:
        for path, day in days.items():
            db.execute(sa.update(Image).filter_by(path=path).values(taken_at=datetime(*day)))

    def counts(colour, **filters):
        found = colours(api, collection, colour, **filters)
        return [(name, len(members)) for name, members in found.items()]

    assert counts("folder") == [("trip", 3)]
    assert counts("folder", folder="trip") == [("trip", 1), ("trip/a", 1), ("trip/b", 1)]
    assert counts("date") == [("2021", 1), ("2020", 2)]
    assert counts("date", folder="trip") == [("June 2020", 1), ("May 2020", 1)]


def test_every_subject_colours_it_by_its_lists_and_its_scores(api, stripes):
    photos = api.collection(stripes)
    classes = photos.new_classifier("<Colours>", ["red", "green"])
    by_class = colours(api, stripes, f"classifiers/{classes.id}")
    assert by_class["red"] == ids(classes.results("red")) and by_class["green"]
    search = photos.new_search("red")
    bands = [*colours(api, stripes, f"sessions/{search.id}/scores").values()]
    assert [id for band in bands for id in band] == ids(search.results())
    assert 0 < len(bands[0]) < 28

    page = api.client.get(f"/map/classifiers/{classes.id}").text
    assert f'value="classifiers/{classes.id}" selected>Classes “&lt;Colours&gt;”' in page
    assert f'{search.id}/scores" selected' in api.client.get(f"/map/sessions/{search.id}").text
    scale = photos.new_scale("scale")
    route = f"/collections/{stripes}/map/colours?colour=attributes/{scale.id}/scores"
    assert "Say of a pair" in api.client.get(route).text


def test_selected_pictures_are_answered_in_one_step(api, stripes):
    photos = api.collection(stripes)
    album = photos.new_album("some", photos.pictures()[:5])
    classes = photos.new_classifier("Colours", ["red", "green"], album=album)
    route, chosen = f"/map/classifiers/{classes.id}", ids(photos.pictures()[2:7])
    form = {"selected": " ".join(map(str, chosen)), "choice": "green"}
    reply = api.client.post(f"{route}/answer", data=form).text
    assert "3 pictures got" in reply and "other pictures: 2" in reply
    assert {each["image_id"]: each["class"] for each in classes.answers()} == dict.fromkeys(
        chosen[:3], "green"
    )
    again = api.client.post(f"{route}/answer", data=form).text
    assert "already had" in again and "Undo" not in again
    assert api.client.post(f"{route}/answer", data=form | {"choice": "blue"}).status_code == 422
    assert "Undid" in api.client.post(f"{route}/undo").text and not classes.answers()


def test_a_verdict_from_the_map_keeps_a_picture_s_stars(api, stripes):
    cull = api.post("/culls", {"collection_id": stripes, "name": "shoot"})["id"]
    id = api.images(stripes)[0]["id"]
    api.post(
        f"/culls/{cull}/labels", {"labels": [{"image_id": id, "verdict": "keep", "rating": 4}]}
    )
    api.client.post(f"/map/culls/{cull}/answer", data={"selected": id, "choice": "spare"})
    (label,) = api.items(f"/culls/{cull}/labels")
    assert (label["verdict"], label["rating"]) == ("spare", 4)
    assert id in colours(api, stripes, f"culls/{cull}")["spare"]
    assert sum(map(len, colours(api, stripes, f"culls/{cull}/scores").values())) == 28
