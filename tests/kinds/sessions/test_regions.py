"""Searches that look at regions: by words, by a box, and by a crop."""

import json

import pytest

from tests import quarters
from tests.quarters import QUARTERS, draw_scenes, scene
from tests.support import index, put

THINGS = [f"thing-{quarter}.png" for quarter in range(4)]
RED = {"text": "red"}


@pytest.fixture
def ids(api, library, folder, monkeypatch):
    """The ids of collection 1's pictures, by path."""
    index(library, draw_scenes(folder, plain=60), encoder=quarters.register(monkeypatch))
    return {image["path"]: image["id"] for image in api.images(1)}


def places_of_things(api, session):
    return sorted(map([*scores(api, session)].index, THINGS))


def scores(api, session):
    return {image["path"]: image["score"] for image in api.items(f"{session}/results")}


def box(image_id, edges=QUARTERS[0]):
    return {"image_id": image_id, "box": list(edges)}


def turn_off(api):
    api("PATCH", "/collections/1", {"regions": False})


def test_words_find_small_things_for_as_long_as_there_are_regions(api, ids):
    session = api.start(1, query=RED)
    assert places_of_things(api, session) == [0, 1, 2, 3]
    turn_off(api)
    assert min(places_of_things(api, session)) > 3


def test_regions_change_no_search_by_picture_nor_the_published_method(api, ids):
    sessions = [api.start(1, ids["thing-0.png"]), api.start(1, query=RED, learner="paper")]
    for session in sessions:
        api.label(session, {ids["thing-1.png"]: True, ids["plain-000.png"]: False})
    before = [scores(api, session) for session in sessions]
    turn_off(api)
    assert [scores(api, session) for session in sessions] == before


def test_the_place_of_a_match_is_given_only_where_it_is_clear(api, ids):
    def where(session, path):
        return api.get(f"{session}/where/{ids[path]}")["box"]

    session = api.start(1, query=RED)
    # The first and the last are matches only narrowly, until the user says so.
    assert [bool(where(session, path)) for path in THINGS] == [False, True, True, False]
    api.label(session, {ids[path]: True for path in [*THINGS, "plain-000.png"]})
    assert [tuple(where(session, path)) for path in THINGS] == QUARTERS
    assert where(session, "plain-000.png") is None
    assert where(api.start(1, ids["thing-0.png"]), "thing-1.png") is None
    api.label(session, {ids["thing-1.png"]: False})
    assert where(session, "thing-1.png") is None
    api.refusal(404, "GET", f"{session}/where/999")


def test_a_box_finds_its_part_until_it_is_undone_or_removed(api, ids):
    session = api.start(1, query := ids["thing-0.png"])
    before = scores(api, session)
    assert places_of_things(api, session)[1] > 10
    for _ in range(2):  # The second changes nothing, so it is no step.
        api.post(f"{session}/boxes", box(query))
    assert api.items(f"{session}/boxes") == [box(query) | {"used": True}]
    assert max(places_of_things(api, session)) < 10
    assert api.post(f"{session}/undo", any=True)["undone"] == "Undid: drawing a box on thing-0.png"
    assert scores(api, session) == before
    api.post(f"{session}/redo")
    assert scores(api, session) != before
    api("DELETE", f"{session}/boxes/{query}", status=204)
    assert scores(api, session) == before


def test_a_box_is_a_yes_and_counts_only_while_the_yes_stands(api, ids):
    session, thing = api.start(1, ids["plain-000.png"]), ids["thing-0.png"]
    assert api.post(f"{session}/boxes", box(thing))["labels"]["relevant"] == 1
    reply = api.post(f"{session}/undo")
    assert reply["labels"]["total"] == 0
    assert reply["undone"] == "Undid: drawing a box on thing-0.png"
    api.post(f"{session}/redo")
    assert api.get(f"{session}/boxes")["total"] == 1
    api.label(session, {thing: False})
    assert api.items(f"{session}/boxes") == []
    assert "only on a yes" in api.refusal(409, "POST", f"{session}/boxes", box(thing))


def test_a_box_on_a_folded_tile_is_a_yes_to_all_its_files(api, library, folder, ids):
    put(folder, "copy.png", (folder / "thing-0.png").read_bytes())
    index(library, folder, encoder=quarters.Quarters.name)
    session = api.start(1, ids["plain-000.png"], fold=True)
    form = {"image_id": ids["thing-0.png"], "percent": [0, 0, 50, 50]}
    api.client.post(f"{session}/box", data=form)
    copy = next(image["id"] for image in api.images(1) if image["path"] == "copy.png")
    yes = {each["image_id"] for each in api.items(f"{session}/labels") if each["relevant"]}
    assert {ids["thing-0.png"], copy} <= yes


def test_a_picture_with_a_box_gets_no_second_look(api, ids):
    session, odd = api.start(1, ids["plain-000.png"]), ids["thing-0.png"]
    api.label(session, {odd: True} | {ids[f"plain-{at:03}.png"]: False for at in range(1, 60)})
    assert [image["id"] for image in api.items(f"{session}/second-looks")] == [odd]
    api.post(f"{session}/boxes", box(odd, QUARTERS[3]))
    api.label(session, {ids["thing-1.png"]: False})
    assert api.items(f"{session}/second-looks") == []


def test_a_box_that_cannot_be_used_is_refused_or_marked(api, ids):
    session = api.start(1, 1)
    route = f"{session}/boxes"
    for edges in ([0.5, 0, 0.5, 1], [0.6, 0, 0.2, 1], [0, 0, 1e-200, 1e-200]):
        assert "empty" in api.refusal(422, "POST", route, box(1, edges))
    assert api.items(route) == []
    api.refusal(422, "POST", route, box(999))
    paper = api.start(1, 1, learner="paper")
    assert "another method" in api.refusal(409, "POST", f"{paper}/boxes", box(1))
    api.post(route, box(1))
    turn_off(api)
    assert api.items(route) == [box(1) | {"used": False}]
    assert "1 box is not used" in api.client.get(session).text
    assert "Turn them on" in api.refusal(409, "POST", route, box(2))
    assert "Turn them on" in api.client.get(f"{session}/pictures/1").text


def crop(api, image_id):
    api.client.post(f"/collections/1/crop?image_id={image_id}", data={"percent": [0, 0, 50, 50]})
    return f"/sessions/{api.items('/sessions')[0]['id']}"


def test_a_crop_of_an_indexed_picture_uses_its_regions_while_it_has_them(api, ids):
    session = crop(api, ids["thing-0.png"])
    as_an_upload = api.start(1, query={"upload_ids": api.get(session)["query"]["upload_ids"]})
    assert sum(places_of_things(api, session)) < sum(places_of_things(api, as_an_upload)) / 2
    turn_off(api)
    assert scores(api, session) == scores(api, as_an_upload)


@pytest.mark.parametrize("is_cropped", [False, True])
def test_a_saved_model_finds_its_part_in_other_pictures(api, library, ids, tmp_path, is_cropped):
    def opened(collection_id, model):
        reply = api.send_file(f"/collections/{collection_id}/models", model, 201)
        return f"/sessions/{reply['session']['id']}"

    session = crop(api, ids["thing-0.png"]) if is_cropped else api.start(1, ids["thing-0.png"])
    if not is_cropped:
        api.post(f"{session}/boxes", box(ids["thing-0.png"]))
    model = api.download(f"{session}/model")
    assert scores(api, opened(1, model)) == pytest.approx(scores(api, session), abs=1e-4)

    for seed in range(40):
        put(tmp_path / "other", f"{seed}.png", scene(2000 + seed, None if seed else 3))
    index(library, tmp_path / "other", encoder=quarters.Quarters.name)
    without = json.loads(model)
    (part,) = without["session"].pop("parts")
    gains = [
        scores(api, opened(2, each))["0.png"] for each in (model, json.dumps(without).encode())
    ]
    assert gains[0] > gains[1] + 0.5

    for fault, said in ({"vector": "AAAA"}, "damaged"), ({"box": [0, 0, 1e-200, 1]}, "is empty"):
        without["session"]["parts"] = [part | fault]
        refusal = api.send_file("/collections/2/models", json.dumps(without).encode(), 422)
        assert said in refusal["error"]["message"]
