import json
import shutil
from typing import get_args

import numpy as np
import pytest

from morelike.client._resource import Sort as ClientSort
from morelike.indexing.steps import extras
from morelike.library.plain_measures import SORTS
from morelike.selection.value import PlainSort
from tests.graded import MEASURES, draw_graded, graded, levels_of
from tests.support import forget_looks, ids, import_array, index, put, run

MIDDLE = 14  # The id of 111.png.


@pytest.fixture
def pictures(library, folder):
    return index(library, draw_graded(folder), encoder="classic").id


def constrain(api, session, measure, relation, image_id=MIDDLE):
    body = {"measure": measure, "image_id": image_id, "relation": relation}
    return api.post(f"{session}/constraints", body, status=201)


def test_every_list_of_a_collection_or_an_album_is_sorted_alike(api, pictures):
    assert get_args(ClientSort) == get_args(PlainSort) and set(SORTS) < set(get_args(PlainSort))
    some = (np.random.default_rng(0).permutation(27)[:15] + 1).tolist()
    api.post("/albums", {"collection_id": 1, "name": "some", "image_ids": some})
    for sort, (measure, descending) in SORTS.items():
        whole = api.items("/collections/1/images", sort=sort)
        assert levels_of(measure, whole) == sorted([0, 1, 2] * 9, reverse=descending), sort
        assert api.get("/collections/1/images", sort=sort, offset=5, limit=3)["items"] == whole[5:8]
        assert api.items("/collections/1/images", sort=sort, file_name="png") == whole
        in_album = [image for image in whole if image["id"] in some]
        assert api.items("/albums/1/images", sort=sort) == in_album
        exported = api.table("/albums/1", sort=sort)
        assert [row["path"] for row in exported] == [image["path"] for image in in_album]
        new = {"collection_id": 1, "name": sort, "filters": {}, "sort": sort, "first": 4}
        assert api.items(f"/albums/{api.post('/albums', new)['id']}/images") == whole[:4]


@pytest.mark.parametrize("measure", MEASURES)
def test_a_search_is_constrained_and_sorted_by_a_measure(api, pictures, measure):
    session = api.start(1, MIDDLE)
    for relation, wanted in (("more", 2), ("less", 0)):
        constraint = constrain(api, session, measure, relation)
        levels = levels_of(measure, api.items(f"{session}/results"))
        assert wanted in levels[:9] and levels[-9:] == [2 - wanted] * 9
    assert api.items(f"{session}/constraints") == [constraint]
    api("DELETE", f"{session}/constraints/{constraint['id']}", status=204)
    api("PATCH", session, {"cutoff": 27})
    for descending in (True, False):
        api("PATCH", session, {"sort": {"measure": measure, "descending": descending}})
        levels = levels_of(measure, api.items(f"{session}/results"))
        assert levels == sorted(levels, reverse=descending)


def test_the_export_command_sorts_an_album(api, library, pictures):
    api.post("/albums", {"collection_id": 1, "name": "all", "filters": {}})
    data_dir, url = library.settings.data_dir, library.settings.database_url
    env = {"MORELIKE_DATABASE_URL": url.get_secret_value()} if url else None
    arguments = ("export", "--album", 1, "--sort", "darkest", "--format", "paths")
    lines = run(*arguments, data_dir=data_dir, env=env).stdout.split()
    assert [line[-6] for line in lines] == sorted("012" * 9)


def test_undo_names_the_constraint(api, pictures):
    constrain(api, session := api.start(1, 1), "brightness", "less")
    undone = api.post(f"{session}/undo", any=True)["undone"]
    assert undone == "Undid: the constraint “darker than 111.png”"


def test_pictures_that_are_not_measured_come_last_and_meet_no_constraint(
    library, folder, pictures, request
):
    forget_looks(library, 1), extras.settle(library, 1)
    for name, levels in {"a.png": (2, 0, 1), "b.png": (2, 1, 1), "c.png": (2, 2, 1)}.items():
        put(folder, name, graded(*levels, seed=1))
    index(library, folder, encoder="classic"), shutil.rmtree(folder)  # So that they stay so.
    api, unmeasured = request.getfixturevalue("api"), [*range(1, 28)]
    assert ids(api.items("/collections/1/images", sort="darkest")) == [28, 29, 30, *unmeasured]
    assert ids(api.items("/collections/1/images", sort="brightest")) == [30, 29, 28, *unmeasured]
    before = api.items(f"{(session := api.start(1, 1))}/results")
    constrain(api, session, "brightness", "more")
    assert api.items(f"{session}/results") == before
    assert "no effect until this picture is measured" in api.client.get(session).text
    constrain(api, session, "brightness", "more", 29)
    assert set(ids(api.items(f"{session}/results"))[:2]) == {29, 30}


def test_a_saved_model_brings_its_picture_s_measure_to_another_collection(
    api, library, pictures, tmp_path
):
    session = api.start(1, MIDDLE)
    constrain(api, session, "brightness", "more")
    api("PATCH", session, {"sort": {"measure": "sharpness"}})
    model = api.download(f"{session}/model")
    others = [(s, b, c) for s in range(3) for b in (0, 2) for c in range(3)]
    other = index(library, draw_graded(tmp_path / "other", others), encoder="classic").id
    opened = api.send_file(f"/collections/{other}/models", model, 201)["session"]
    assert opened["sort"]["measure"] == "sharpness"
    api("PATCH", session := f"/sessions/{opened['id']}", {"sort": None})
    assert levels_of("brightness", api.items(f"{session}/results")) == [2] * 9 + [0] * 9
    again = json.loads(api.download(f"{session}/model"))
    assert again["session"]["constraints"] == json.loads(model)["session"]["constraints"]


def test_imported_vectors_neither_offer_measures_nor_take_them(api, library):
    import_array(library, np.random.default_rng(0).normal(size=(20, 8)))
    session, body = api.start(1, 1), {"measure": "sharpness", "image_id": 2, "relation": "more"}
    for refusal in (
        api.refusal(409, "GET", "/collections/1/images", sort="sharpest"),
        api.refusal(409, "GET", "/collections/1/images", sort="blurriest", file_name="none"),
        api.refusal(409, "PATCH", session, {"sort": {"measure": "sharpness"}}),
        api.refusal(409, "POST", f"{session}/constraints", body),
    ):
        assert "imported vectors, so its pictures' sharpness is not known" in refusal
    for page in ("/collections/1", session, f"{session}/pictures/2"):
        assert "Sharpe" not in api.client.get(page).raise_for_status().text
    assert api.get("/collections/1")["looks"] is None


@pytest.mark.parametrize("quality", [{}, {"attribute_id": 1, "measure": "sharpness"}])
def test_exactly_one_quality_must_be_named(api, pictures, quality):
    session, body = api.start(1, 1), quality | {"image_id": 2, "relation": "more"}
    assert "exactly one" in api.refusal(422, "POST", f"{session}/constraints", body)
    assert "exactly one" in api.refusal(422, "PATCH", session, {"sort": quality})
