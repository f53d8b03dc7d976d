import json
import re

import pytest

from morelike.exchange.backup import back_up
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import upkeep
from morelike.library import albums, images
from morelike.library.library import Library
from morelike.settings import Settings
from tests.support import digit_of, ids, import_array, index, put


def keep(api, collection=1, name="kept", **source):
    made = api.post("/albums", {"collection_id": collection, "name": name, **source}, status=201)
    return f"/albums/{made['id']}"


def members(api, album):
    return ids(api.items(f"{album}/images"))


def test_an_album_is_added_to_reordered_thinned_renamed_and_removed(api, digits):
    album = keep(api, image_ids=[5, 3, 5, 9])
    assert api.post(f"{album}/images", {"image_ids": [3, 1, 2]})["images"] == 5
    assert members(api, album) == [5, 3, 9, 1, 2]
    api.post(f"{album}/images/move", {"image_ids": [2, 5], "before_id": 9})
    assert members(api, album) == [3, 2, 5, 9, 1]
    api.post(f"{album}/images/move", {"image_ids": [3]})
    api.post(f"{album}/images/remove", {"image_ids": [5, 77]})
    assert members(api, album) == [2, 9, 1, 3]
    assert ids(api.get(f"{album}/images", limit=2, offset=1)["items"]) == [9, 1]
    api("PATCH", album, {"name": " keepers "})
    assert [(each["name"], each["images"]) for each in api.items("/albums")] == [("keepers", 4)]
    api("DELETE", album, status=204)
    api.refusal(404, "GET", album)


def test_two_albums_combine_in_the_first_ones_order(api, digits):
    album, _ = keep(api, image_ids=[4, 3, 2, 1]), keep(api, image_ids=[1, 7, 3])
    for how, kept in (("both", [3, 1]), ("either", [4, 3, 2, 1, 7]), ("without", [4, 2])):
        made = api.post(f"{album}/combine", {"other_id": 2, "how": how, "name": how}, status=201)
        assert members(api, f"/albums/{made['id']}") == kept


def test_a_kept_list_is_what_was_exported_and_later_answers_leave_it(api, digits):
    session, scale = api.taught(digits, api.images(digits)[0]), api.attribute(digits)
    api.answer_pairs(scale, digit_of)
    matches, ranking = ([row["path"] for row in api.table(each)] for each in (session, scale))
    wanted = {
        keep(api, session_id=1): matches,
        keep(api, attribute_id=1, first=12): ranking[:12],
        keep(api, attribute_id=1, first=3, reverse=True): ranking[::-1][:3],
    }
    assert api.get(keep(api, session_id=1, scope="all"))["images"] == 300 > len(matches)
    api("PATCH", session, {"cutoff": 1}), api.answer_pairs(scale, lambda image: -digit_of(image))
    for album, paths in wanted.items():
        assert [image["path"] for image in api.items(f"{album}/images")] == paths


def test_a_bad_request_says_what_is_wrong_and_keeps_nothing(api, library, digits):
    other = import_array(library, [[1.0, 0], [0, 1]])
    album, _ = keep(api, image_ids=[1, 2]), keep(api, other, image_ids=[301])
    api.start(other, 301), api.start(digits, 1)
    for status, body, words in (
        (422, {}, "exactly one of"),
        (422, {"image_ids": [1], "session_id": 2}, "exactly one of"),
        (422, {"image_ids": [1, 301]}, "another collection"),
        (422, {"image_ids": [999]}, "no image 999"),
        (422, {"image_ids": [1], "name": " "}, "1 to 200"),
        (422, {"session_id": 1}, "Session 1 belongs to another collection"),
        (422, {"session_id": 2, "scope": "answers"}, "matches, all"),
        (409, {"session_id": 2}, "not known yet"),
    ):
        assert words in api.refusal(
            status, "POST", "/albums", {"collection_id": 1, "name": "a", **body}
        )
    assert "not in" in api.refusal(422, "POST", f"{album}/images/move", {"image_ids": [3]})
    body = {"other_id": 2, "how": "both", "name": "a"}
    assert "no album 2" in api.refusal(422, "POST", f"{album}/combine", body)
    assert api.get("/albums")["total"] == 2


@pytest.mark.parametrize("looked_up_by_id", [0, 5000])
def test_an_album_survives_rescans_moves_a_new_encoder_and_a_backup(
    api, library, folder, tmp_path, monkeypatch, looked_up_by_id
):
    monkeypatch.setattr(images, "LOOKED_UP_BY_ID", looked_up_by_id)
    files = [put(folder, f"{seed}.png", seed) for seed in range(4)]
    album = keep(api, index(library, folder).id, image_ids=[3, 1, 2])

    def paths():
        return [image["path"] for image in api.items(f"{album}/images")]

    files[0].unlink(), files[1].rename(folder / "moved.png"), index(library, folder)
    assert paths() == ["2.png", "moved.png"] and api.get(album)["missing"] == 1
    put(folder, "0.png", 0), index(library, folder)
    upkeep.point_at(library, 1, folder.rename(tmp_path / "elsewhere"))
    upkeep.change_encoder(library, 1, "classic"), Indexer(library, 1).run()
    assert api.get("/collections/1")["encoder_in_use"] == "classic"
    assert paths() == ["2.png", "0.png", "moved.png"]
    back_up(library, tmp_path / "copy")
    copy = Library(Settings(data_dir=tmp_path / "copy"))
    with copy.database.read() as db:
        assert albums.listed_ids(db, 1, albums.recent(db, 1)[1][0].ids) == [3, 1, 2]
    copy.database.close()


def test_an_album_confines_a_search_and_a_scale_even_once_it_is_removed(api, client, digits):
    inside = [*range(20, 300, 9)]
    album = keep(api, image_ids=inside)
    session, scale = api.start(1, 1, filters={"album_id": 1}), api.attribute(1, album_id=1)
    assert set(ids(api.answer_batch(session, digit_of))) < set(inside)
    api.answer_pairs(scale, digit_of)
    api.post(f"{album}/images", {"image_ids": [2]})
    for route in (f"{session}/results", f"{scale}/ranking"):
        assert sorted(ids(api.items(route))) == [2, *inside]
    assert re.findall(r'<dt><a href="(.+?)"', client.get(f"{album}/remove").text) == [
        session,
        scale,
    ]
    api("DELETE", album)
    assert api("GET", album, status=404) and api.get("/albums")["total"] == 0
    for subject, route in ((session, "results"), (scale, "ranking")):
        assert sorted(ids(api.items(f"{subject}/{route}"))) == [2, *inside]
        assert "answer" in api.post(f"{subject}/undo?any=true")["undone"]
        assert "a removed album" in client.get(subject).text
        client.post(f"{subject}/filters").raise_for_status()
        assert api.get(subject)["filters"]["album_id"] is None
        api.post(f"{subject}/undo?any=true")
        assert {image["id"] for image in api.items(f"{subject}/batch")} < {2, *inside}


def test_a_saved_model_keeps_its_other_filters_but_not_the_album(api, digits):
    keep(api, image_ids=[1, 2])
    model = api.download(f"{api.start(1, 1, filters={'album_id': 1, 'folder': '3'})}/model")
    saved = json.loads(model)
    assert {name for name, value in saved["session"]["filters"].items() if value} == {"folder"}
    assert api.send_file("/collections/1/models", model, 201)["session"]["filters"]["folder"] == "3"
    saved["session"]["filters"]["album_id"] = 1
    refusal = api.send_file("/collections/1/models", json.dumps(saved).encode(), 422)
    assert "names an album" in refusal["error"]["message"]


def test_a_page_keeps_a_list_as_a_new_album_or_adds_it_to_one(api, client, digits):
    api.taught(digits, api.images(digits)[0])
    route, form = "/collections/1/albums", {"name": "Zeros", "into": "", "first": "3"}
    assert client.post(route, data=form | {"session_id": 1}).url.path == "/albums/1"
    client.post(f"{route}?folder=7&sort=name", data={"into": 1, "first": 2, "selected": ""})
    client.post(route, data={"into": 1, "first": "", "selected": "300 299"})
    assert [*map(digit_of, api.items("/albums/1/images"))] == [0, 0, 0, 7, 7, 9, 9]


def test_a_name_that_is_taken_gains_a_number_on_the_page_and_over_rest(api, client, digits):
    body = {"collection_id": 1, "name": "Best", "image_ids": [1]}
    names = [api.post("/albums", body)["name"] for _ in range(2)]
    client.post("/collections/1/albums", data={"name": "best", "selected": "1"})
    names.append(api.get("/albums/3")["name"])
    assert names == ["Best", "Best (2)", "best (3)"]
    assert api("PATCH", "/albums/1", {"name": "BEST"})["name"] == "BEST"
    assert api("PATCH", "/albums/3", {"name": "Best"})["name"] == "Best (3)"
    api("PATCH", "/albums/2", {"name": "Other"}), api.post("/albums", body)
    assert api.post("/albums/2/undo")["name"] == "Best (2) (2)"


def test_covers_show_what_was_chosen(api, client, digits):
    keep(api, image_ids=[9, 8, 7, 6])
    api.label(api.start(1, 20), {21: True, 22: False})
    api.compare(api.attribute(1), (30, 31, "right"), (33, 32, "left"), (33, 30, "left"))
    for page, cover in (("/albums", [9, 8, 7]), ("/sessions", [20, 21]), ("/attributes", [33, 31])):
        assert [*map(int, re.findall(r"images/(\d+)/thumbnail", client.get(page).text))] == cover


def test_every_change_is_a_step_that_can_be_undone_and_redone(api, digits):
    album = keep(api, image_ids=[9, 8, 7, 6, 5])
    assert api.post(f"{album}/undo")["undone"] is None
    states = [(api.get(album)["name"], members(api, album))]
    for method, route, body in (
        ("POST", "/images/remove", {"image_ids": [5, 9, 7]}),
        ("POST", "/images", {"image_ids": [1]}),
        ("POST", "/images/move", {"image_ids": [1], "before_id": 8}),
        ("PATCH", "", {"name": "other"}),
    ):
        api(method, album + route, body)
        states.append((api.get(album)["name"], members(api, album)))
    assert states[-1] == ("other", [1, 8, 6])
    said = []
    for state in reversed(states[:-1]):
        reply = api.post(f"{album}/undo")
        assert (reply["name"], members(api, album)) == state
        said.append(reply["undone"])
    assert said == [
        "Undid: renaming “kept” to “other”",
        "Undid: moving 0000.png",
        "Undid: adding 0000.png",
        "Undid: taking out 0072.png and 2 more",
    ]
    for state in states[1:]:
        assert (api.post(f"{album}/redo")["name"], members(api, album)) == state
