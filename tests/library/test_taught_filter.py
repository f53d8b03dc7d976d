"""A subject's list is a filter wherever filters work, and never makes a selection wider."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morelike.selection.value import Source
from tests.colours import COLOURS, stripes_of
from tests.judges.support import Visitor, link, trials
from tests.kinds.classifiers.support import class_ids, classifier, give
from tests.support import class_of, ids


def among(api, collection, address, **more):
    return ids(api.items(f"/collections/{collection}/images", among=address, **more))


def works_on(api, search):
    return set(ids(api.items(f"{search}/results")))


@pytest.fixture
def reds(api, stripes):
    """A search whose matches are the six reddest pictures."""
    search = api.start(stripes, query={"text": "red"})
    api("PATCH", search, {"cutoff": 6, "name": "Reds"})
    return search


@pytest.fixture
def sorting(api, stripes):
    route = classifier(api, stripes, COLOURS)
    pure = {
        i["id"]: c
        for i in api.images(stripes)
        for c in ("red", "green", "blue")
        if stripes_of(i, c) >= 5
    }
    give(api, route, pure)
    return route


def of_class(api, route, name):
    return [image["id"] for image in api.items(f"{route}/results") if image["class"] == name]


@given(st.text(min_size=1), st.lists(st.text(min_size=1), min_size=2, max_size=3))
def test_an_address_gives_its_list_back(one, several):
    source = Source(kind="classifier", id=7, scope="all", options={"a": one, "class": several})
    assert Source.at(source.address) == source


def test_browsing_by_matches_and_by_class(api, stripes, reds, sorting):
    matches = ids(api.items(f"{reds}/results"))[:6]
    assert among(api, stripes, reds) == matches
    greens = f"{sorting}?class=green"
    assert set(among(api, stripes, greens)) == set(of_class(api, sorting, "green"))
    named = {image["id"] for image in api.images(stripes) if "-0-" in image["path"]}
    assert among(api, stripes, reds, file_name="-0-") == [id for id in matches if id in named]
    assert set(among(api, stripes, reds, sort="name")) == set(matches)
    assert api.get(f"/collections/{stripes}/facets", among=reds)["orientations"] == {"square": 6}
    body = {"collection_id": stripes, "name": "Reds", "filters": {"among": reds}}
    album = api.post("/albums", body)
    assert ids(api.items(f"/albums/{album['id']}/images")) == matches
    both = among(api, stripes, f"{sorting}?class=blue&class=green", album_id=album["id"])
    assert both == []


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("dogs", "names no list"),
        ("dogs/1", "no kind of list 'dog'"),
        ("sessions/9", "has no session 9"),
        ("sessions/1?scope=best", "no scope 'best'"),
        ("sessions/1?class=red", "no option 'class'"),
        ("classifiers/1?class=mauve", "no class 'mauve'"),
        ("classifiers/1?min_confidence=high", "min_confidence cannot be used"),
    ],
)
def test_a_list_that_does_not_exist_is_refused(api, stripes, reds, sorting, address, cause):
    assert cause in api.refusal(422, "GET", f"/collections/{stripes}/images", among=address)
    assert cause in api.refusal(422, "PATCH", reds, {"filters": {"among": address}})


def test_a_subject_follows_the_list_and_keeps_it_when_that_goes(api, stripes, reds):
    search = api.start(stripes, query={"text": "green"}, filters={"among": reds})
    assert works_on(api, search) == set(among(api, stripes, reds))
    api("PATCH", reds, {"cutoff": None})  # Now it is not known what matches.
    assert works_on(api, search) == set()
    assert api.client.get(search).status_code == 200
    api("PATCH", reds, {"cutoff": 10})
    assert len(before := works_on(api, search)) == 10
    api("DELETE", reds)
    assert works_on(api, search) == before
    assert "the removed search" in api.client.get(search).text
    api("PATCH", search, {"filters": api.get(search)["filters"] | {"file_name": "png"}})
    assert works_on(api, search) == before


def test_a_filter_follows_a_renamed_class_and_keeps_a_removed_ones_pictures(api, stripes, sorting):
    filters = {"among": f"{sorting}?class=green"}
    search = api.start(stripes, query={"text": "red"}, filters=filters)
    green = f"{sorting}/classes/{class_ids(api, sorting)['green']}"
    api("PATCH", green, {"name": "very green"})
    assert (had := works_on(api, search)) == set(of_class(api, sorting, "very green")) != set()
    for removed in (green, sorting):
        api("DELETE", removed)
        assert works_on(api, search) == had


def test_no_subject_works_on_its_own_results(api, stripes, reds):
    other = api.start(stripes, query={"text": "green"}, filters={"among": f"{reds}?scope=all"})
    for address in (reds, f"{other}?scope=all"):
        assert "its own results" in api.refusal(409, "PATCH", reds, {"filters": {"among": address}})
    api("PATCH", other, {"filters": {}})
    api("PATCH", reds, {"filters": {"among": f"{other}?scope=all"}})
    api.post(f"{other}/undo", any=True)  # This closes the circle.
    assert works_on(api, reds) == works_on(api, other) == set()
    api("PATCH", reds, {"filters": {}})
    assert len(works_on(api, other)) == 28


def test_a_search_can_sort_by_a_scale_that_works_on_its_matches(api, stripes, reds):
    scale = api.attribute(stripes, filters={"among": reds})
    api.answer_pairs(scale, lambda image: stripes_of(image, "green"))
    api("PATCH", reds, {"sort": {"attribute_id": api.get(scale)["id"], "descending": True}})
    assert set(ids(api.items(f"{scale}/ranking"))) == set(among(api, stripes, reds))


def test_a_link_keeps_the_pictures_that_the_owner_chose(api, digits):
    three = next(image for image in api.images(digits) if class_of(image) == "3")
    threes = api.start(digits, three["id"], filters={"folder": "3"})
    search = api.start(digits, three["id"], filters={"among": f"{threes}?scope=all"})
    visitor = Visitor(api, link(api, search, "ann"))
    api("PATCH", threes, {"filters": {}})
    for _ in range(35):
        if not visitor.is_done:
            visitor.answer("no")
    assert visitor.is_done and {class_of(trial) for trial in trials(api, search)} == {"3"}


def test_the_pages_offer_name_and_pass_on_the_filter(api, stripes, reds, sorting):
    page, query = f"/collections/{stripes}", {"among": f"{sorting[1:]}?scope=all&class=green"}
    menu = api.client.get(f"{page}/filters").text
    assert "Reds: matches" in menu and "sorting: green" in menu
    assert "Reds: matches" not in api.client.get(f"{reds}/filters").text
    assert "<strong>green</strong> in" in api.client.get(page, params=query).text
    for route in ("subfolders", "dates", "tiles", "classifiers/folders"):
        assert api.client.get(f"{page}/{route}", params=query).status_code == 200
    started = api.client.post(f"{page}/search", params=query, data={"text": "red"})
    assert works_on(api, started.url.path) == set(of_class(api, sorting, "green"))
