"""A scale lists, exports and asks about only the pictures that were chosen for it."""

import io
import zipfile

import pytest

from tests.support import class_of, digit_of, ids, printed


def paths(items):
    return [item["path"] for item in items]


@pytest.fixture
def scale(api, digits):
    """It orders the 25 best results of a search."""
    api("PATCH", api.start(digits, 1), {"cutoff": 25})
    api.answer_pairs(scale := api.attribute(digits, session_id=1), lambda image: image["id"])
    return scale


def test_the_whole_collection_comes_only_when_it_is_asked_for(api, library, scale):
    results = set(paths(api.table("/sessions/1")))
    by_command = printed("export", "--attribute", 1, data_dir=library.settings.data_dir)["items"]
    by_client = api.collection(1).open_scale(1).results()
    lists = (api.table(scale), by_command, api.items(f"{scale}/scores"), by_client)
    assert [set(paths(each)) for each in lists] == [results] * 4
    assert "25 pictures and" in api.client.get(f"{scale}/scores").text
    assert len(api.table(scale, scope="ranking")) == 300


def test_a_picture_that_was_thrown_out_gets_no_stars(api, scale):
    first = api.items(f"{scale}/ranking")[0]
    api("PATCH", scale, {"best": 5, "thrown_out": [first["id"]]})
    content = api.download(f"{scale}/export", first=3, format="xmp", rating=5)
    starred = [name for name in zipfile.ZipFile(io.BytesIO(content)).namelist() if ".xmp" in name]
    picks = paths(api.items(f"{scale}/best"))
    assert {name.partition(".")[0] for name in starred} == {p.partition(".")[0] for p in picks[:3]}
    assert paths(api.table(scale)) == picks and first["path"] not in picks


def test_it_keeps_its_pictures_and_says_so_when_its_search_is_removed(api, scale):
    before = paths(api.table(scale))
    api("DELETE", "/sessions/1")
    assert paths(api.table(scale)) == before and api.get(scale)["session_id"] is None
    assert "25 results of a removed search" in api.client.get(scale).text
    api("PATCH", scale, {"session_id": None})
    assert len(api.table(scale)) == 300
    assert "the list that it works on" in api.post(f"{scale}/undo", any=True)["undone"]
    assert paths(api.table(scale)) == before


@pytest.mark.parametrize("order", [[1, 2], [2, 1]])
def test_scales_that_are_answered_together_are_each_asked_about_their_own(api, digits, order):
    api.attribute(digits, filters={"folder": "3"}), api.attribute(digits, name="all")
    seen = {1: set(), 2: set()}
    for _ in range(3):
        for pair in api.items("/attributes/pairs", attribute_id=order):
            for id in pair["attribute_ids"]:
                seen[id] |= {class_of(pair["left"]), class_of(pair["right"])}
                api.compare(f"/attributes/{id}", (*ids([pair["left"], pair["right"]]), "left"))
    assert seen[1] == {"3"} and len(seen[2]) > 3
    page = api.client.get("/together", params={"id": order}).text
    assert "settled" not in page and 'id="card-1-' in page and 'id="card-2-' in page


def test_pressing_the_side_that_a_judge_chose_adds_no_vote(api, client, digits):
    scale = api.attribute(digits)
    api.compare(scale, (5, 9, "left"), annotator="Ann")
    row = {"question": "1-5-9", "annotator": "Ann"}
    client.post(f"{scale}/decide", data=row | {"choice": "left"}).raise_for_status()
    assert [each["annotator"] for each in api.items(f"{scale}/comparisons")] == ["Ann"]
    client.post(f"{scale}/decide", data=row | {"choice": "right"})
    assert [each["annotator"] for each in api.items(f"{scale}/comparisons")] == ["Ann", None]


def test_starting_to_pick_on_a_page_brings_the_usual_variety(api, client, digits):
    api.answer_pairs(scale := api.attribute(digits, variety=0), digit_of)
    client.post(f"{scale}/best", data={"best": 12})
    assert api.get(scale)["variety"] == api.get(api.attribute(digits))["variety"] > 0
