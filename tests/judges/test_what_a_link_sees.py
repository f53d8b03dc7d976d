"""A link is never shown more than the owner chose for it."""

import pytest

from tests.judges.support import Visitor, link, trials
from tests.support import class_of, ids


@pytest.fixture
def threes(api, digits):
    return [image for image in api.images(digits) if class_of(image) == "3"]


def folders_seen(api, taught, visitor, choice):
    """It answers until the link ends, or 25 times."""
    for _ in range(25):
        if not visitor.is_done:
            visitor.answer(choice)
    paths = (
        t[column] for t in trials(api, taught) for column in t.keys() & {"path", "left", "right"}
    )
    return {path.partition("/")[0] for path in paths}


@pytest.mark.parametrize("change", ["remove the search", "unfilter the search"])
def test_a_scale_from_a_search_keeps_its_link_in_the_album(api, digits, threes, change):
    album = api.post("/albums", {"collection_id": digits, "name": "3", "image_ids": ids(threes)})
    search = api.start(digits, threes[0]["id"], filters={"album_id": album["id"]})
    api("PATCH", search, {"cutoff": 12})
    scale = api.attribute(digits, session_id=api.get(search)["id"])
    before, url = ids(api.items(f"{scale}/ranking", scope="pool")), link(api, scale, "ann")
    if change == "remove the search":
        api("DELETE", search)
        assert ids(api.items(f"{scale}/ranking", scope="pool")) == before
    else:
        api("PATCH", search, {"filters": {}, "cutoff": 200})
    assert folders_seen(api, scale, Visitor(api, url), "left") == {"3"}


@pytest.mark.parametrize("judges", [None, 2])
def test_undoing_a_filter_does_not_widen_the_link(api, digits, threes, judges):
    search = api.start(digits, threes[0]["id"])
    api("PATCH", search, {"filters": {"folder": "3"}})
    url = link(api, search, "ann", judges=judges)
    assert api.post(f"{search}/undo", any=True)["filters"]["folder"] is None
    visitor = Visitor(api, url).start() if judges else Visitor(api, url)
    assert folders_seen(api, search, visitor, "no") == {"3"}


def test_a_narrower_filter_withdraws_the_pictures_that_a_link_was_given(api, digits, threes):
    search = api.start(digits, threes[0]["id"], filters={"folder": "3"})
    visitor = Visitor(api, link(api, search, "ann"))
    picture = f"{visitor.own_url}/questions/{visitor.number}/left"
    assert visitor.client.get(picture).status_code == 200
    api("PATCH", search, {"filters": {"folder": "4"}})
    assert visitor.client.get(picture).status_code == 404
    assert visitor.reload().is_done
