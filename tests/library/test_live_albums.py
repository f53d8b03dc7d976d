"""A live album follows its subject, and asks about the pictures that arrive."""

import shutil

import numpy as np
import pytest
from PIL import Image

from morelike.client import Album
from tests.colours import COLOURS, stripes_of
from tests.judges.support import Visitor, link, trials
from tests.kinds.classifiers.support import classifier, give
from tests.support import encoded, ids, index, put


@pytest.fixture
def arrive(api, library, stripes, folder, colours):
    """Adds plain pictures, each a name with its colour, and gives their ids."""

    def add(**pictures):
        for name, colour in pictures.items():
            put(folder, f"{name}.png", encoded(Image.new("RGB", (6, 6), colour)))
        index(library, folder, encoder=colours)
        found = {image["path"]: image["id"] for image in api.images(stripes)}
        return [found[f"{name}.png"] for name in pictures]

    return add


@pytest.fixture
def reds(api, stripes):
    """A search that has settled: the matches have four red stripes or more."""
    search = api.start(stripes, query={"text": "red"})
    api.label(search, {i["id"]: stripes_of(i, "red") >= 4 for i in api.images(stripes)})
    return search


def live(api, subject, **more):
    kind, _, id = subject[1:].partition("s/")
    body = {"collection_id": 1, "name": "Reds", f"{kind}_id": int(id), "live": True}
    return f"/albums/{api.post('/albums', body | more, status=201)['id']}"


def held(api, album):
    return ids(api.items(f"{album}/images"))


def labels(api, search):
    return {each["image_id"]: each["relevant"] for each in api.items(f"{search}/labels")}


def test_it_follows_answers_and_arrivals_and_one_grid_confirms_them(api, reds, arrive, folder):
    album = live(api, reds)
    first, *others = held(api, album)
    api.label(reds, {first: False})
    assert set(held(api, album)) == set(others) and api.get(album)["new"] == 0
    api.label(reds, {first: True})

    shutil.copy(folder / "6-0-0.png", folder / "copy.png")
    red, wrong, blue = arrive(red=(250, 5, 0), wrong=(240, 0, 20), blue=(0, 9, 240))
    assert {red, wrong} <= set(held(api, album)) and blue not in held(api, album)
    assert set(ids(api.items(f"{album}/new"))) == {red, wrong}
    assert 'hx-get="/news"' in api.client.get("/").text
    assert "2 new in Reds" in api.client.get("/news").text
    assert "9 pictures, live" in api.client.get(f"{album}/card").text

    before = labels(api, reds)
    api.client.post(f"{album}/new", data={"shown": [red, wrong, blue], "no": [wrong]})
    assert labels(api, reds) == before | {red: True, wrong: False}
    assert wrong not in held(api, album) and "new in" not in api.client.get("/news").text
    assert api.post(f"{album}/undo")["new"] == 2 and labels(api, reds) == before
    assert api.post(f"{album}/redo")["new"] == 0 and labels(api, reds)[wrong] is False


def test_a_class_learns_from_those_kept_and_the_album_remembers_the_rest(api, stripes, arrive):
    sorting = classifier(api, stripes, COLOURS)
    album = Album(api, api.get(live(api, sorting, **{"class": "green"})))
    kept, wrong = arrive(kept=(0, 250, 5), wrong=(9, 240, 0))
    assert set(ids(album.new())) == {kept, wrong}
    album.confirm(kept, leave_out=wrong)
    assert [(a["image_id"], a["class"]) for a in api.items(f"{sorting}/labels")] == [
        (kept, "green")
    ]
    give(api, sorting, {wrong: "green"})
    assert len(album.new()) == 0 and wrong not in ids(album.pictures())
    album.add(wrong)
    album.remove(kept)
    assert {kept, wrong} & set(ids(album.pictures())) == {wrong}


def test_below_a_line_placed_by_hand_a_newcomer_waits_to_be_confirmed(api, reds, arrive):
    api.client.post(f"{reds}/line_count", data={"cutoff": "6", "step_id": 10**9})
    album = live(api, reds)
    red, _ = arrive(red=(250, 5, 0), blue=(0, 9, 240))
    assert ids(api.items(f"{album}/new")) == [red] and red not in held(api, album)
    assert api.get(f"{reds}/settling")["newcomers"] == 1
    assert api.post(f"{album}/new", {"keep": [red]})["new"] == 0 and red in held(api, album)


def test_a_search_asks_about_newcomers_near_its_cutoff_before_it_settles(api, reds, arrive):
    arrive(far=(0, 9, 240))
    assert api.get(f"{reds}/settling")["settled"]
    (near,) = arrive(near=tuple(np.round(255 * np.array([3.5, 1.25, 1.25]) / 6).astype(int)))
    settling = api.get(f"{reds}/settling")
    assert not settling["settled"] and settling["newcomers"] == 1
    assert "1 new picture lies near" in api.client.get(f"{reds}?mode=one").text
    assert ids(api.items(f"{reds}/batch"))[0] == near
    api.label(reds, {near: True})
    assert api.get(f"{reds}/settling")["settled"]


def test_what_works_on_it_follows_but_links_and_removals_never_widen(api, stripes, reds, arrive):
    album, gone, fixed = (live(api, reds) for _ in range(3))
    before = set(held(api, album))
    inside, left = (
        api.start(stripes, query={"text": "blue"}, album_id=api.get(each)["id"])
        for each in (album, gone)
    )
    visitor = Visitor(api, link(api, inside, "ann"))
    api("DELETE", gone)
    assert api("PATCH", fixed, {"live": False})["follows"] is None

    (red,) = arrive(red=(250, 5, 0))
    assert set(ids(api.items(f"{inside}/results"))) == before | {red}
    assert set(ids(api.items(f"{left}/results"))) == set(held(api, fixed)) == before
    while not visitor.is_done:
        visitor.answer("no")
    assert len(trials(api, inside)) == len(before)
    assert api.post(f"{fixed}/undo")["new"] == 1

    api("DELETE", reds)
    arrive(later=(251, 0, 5))
    assert set(held(api, album)) == before | {red}
    assert "the removed search" in api.client.get(album).text


def test_refusals_say_what_to_do(api, stripes, reds):
    album = live(api, reds, first=3)
    inside = held(api, album)
    outside = next(id for id in ids(api.images(stripes)) if id not in inside)
    plain = {"collection_id": stripes, "name": "a", "image_ids": inside}
    fixed = f"/albums/{api.post('/albums', plain)['id']}"
    for status, method, route, body, words in (
        (422, "POST", "/albums", plain | {"live": True}, "follows a subject"),
        (422, "PATCH", fixed, {"live": True}, "Make a new one"),
        (409, "POST", f"{fixed}/new", {"keep": inside}, "is not live"),
        (422, "POST", f"{album}/new", {"keep": inside, "leave_out": inside}, "in both"),
        (422, "POST", f"{album}/new", {"keep": [10**6]}, "no image"),
        (409, "POST", f"{album}/images", {"image_ids": [outside]}, "a fixed list first"),
        (409, "POST", f"{album}/images/move", {"image_ids": inside}, "a fixed list first"),
        (409, "PATCH", reds, {"filters": {"album_id": api.get(album)["id"]}}, "own results"),
    ):
        assert words in api.refusal(status, method, route, body)
    assert len(inside) == 3 and held(api, album) == inside
