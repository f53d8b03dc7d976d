"""The search box, searches that are only look-ups, and sorting by date."""

import re
from datetime import datetime

import sqlalchemy as sa

from morelike.library.tables import Collection, Image, WaitingFile
from tests.colours import Colours
from tests.judges.support import link
from tests.support import ids


def at_home(api):
    return set(re.findall(r'href="(/sessions/\d+)"', api.client.get("/").text))


def test_the_home_page_searches_and_lists_only_what_was_taught_or_named(api, stripes):
    assert 'name="text"' in api.client.get("/").text
    form = {"collection_id": stripes, "text": "red but not green"}
    pages = [api.client.post("/search", data=form) for _ in range(4)]
    assert 'value="red, but not green"' in pages[0].text and "data-question" not in pages[0].text
    plain, answered, named, shared = (page.url.path for page in pages)
    api("PATCH", plain, {"fold": True})
    assert at_home(api) == set() and api.get("/sessions")["total"] == 4
    api.label(answered, {1: True})
    api("PATCH", named, {"name": "Reds"})
    link(api, shared, "ann")
    assert at_home(api) == {answered, named, shared}


def test_words_are_read_while_they_are_typed(api, stripes, digits, monkeypatch):
    read, encode = [], Colours.encode_words
    monkeypatch.setattr(Colours, "encode_words", lambda s, t: read.append(t) or encode(s, t))
    for id, text in ((stripes, ""), (stripes, "red without blue "), (digits, "3"), (99, "red")):
        sent = api.client.post("/typing", data={"collection_id": id, "text": text})
        assert sent.status_code == 204
    assert read[1:] == ["red", "blue"] and api.get("/sessions")["total"] == 0


def test_matches_sort_by_date_and_those_without_one_come_last(api, library, stripes):
    search = api.start(stripes, query={"text": "red"})
    api("PATCH", search, {"cutoff": 6})
    undated, *dated = ids(api.items(f"{search}/results"))[:6]
    with library.database.write() as db:
        for year, id in enumerate(dated, 1966):
            db.execute(sa.update(Image).filter_by(id=id).values(taken_at=datetime(year, 5, 1)))
        db.get(Collection, stripes).next_version()
    page = api.client.post(f"{search}/sort", data={"sort": "newest"}).text
    assert ids(api.items(f"{search}/results"))[:6] == [*dated[::-1], undated]
    assert "1970-05-01" in page
    api("PATCH", search, {"sort": {"measure": "date", "descending": False}})
    assert ids(api.items(f"{search}/results"))[:6] == [*dated, undated]
    opened = api.send_file(f"/collections/{stripes}/models", api.download(f"{search}/model"), 201)
    assert opened["session"]["sort"] == api.get(search)["sort"]


def test_results_say_how_much_has_been_searched(api, library, stripes):
    search = api.start(stripes, query={"text": "red"})
    assert 'id="searched"' not in api.client.get(search).text
    with library.database.write() as db:
        db.get(Collection, stripes).state = "indexing"
        db.add_all(
            WaitingFile(collection_id=stripes, path=f"{n}.jpg", is_picture=True) for n in range(2)
        )
        db.flush()
    assert "28 of 30 pictures</strong> searched" in api.client.get(search).text
