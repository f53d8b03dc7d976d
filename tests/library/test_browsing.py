import html
import re
from datetime import datetime

import pytest
import sqlalchemy as sa

from morelike.library.tables import Image
from morelike.web.pages import browsing
from tests.support import encoded, ids, index, noise, put

pytestmark = pytest.mark.database

# Path, size, date, camera, rating and keywords. The ids count from 1 in this order.
SHOOT = [
    ("a/Zoo.png", (40, 30), "2021-06-05", "One", 5, ["Bird"]),
    ("a/day/cafe\u0301.png", (30, 40), "2021-06-07", "Two", 3, ["bird", "sea"]),
    ("ab/moon.png", (40, 30), "2020-01-31", "One", -1, ["birds"]),
    ("zoo/bay.png", (30, 30), None, None, None, None),
]


@pytest.fixture(autouse=True)
def shoot(library, folder):
    for seed, (path, size, *_) in enumerate(SHOOT):
        put(folder, path, encoded(noise(seed, size)))
    index(library, folder)
    with library.database.write() as db:
        for id, (_, _, day, camera, rating, keywords) in enumerate(SHOOT, 1):
            tags = {"taken_at": day and datetime.fromisoformat(day), "camera": camera}
            tags |= {"rating": rating, "keywords": keywords}
            db.execute(sa.update(Image).where(Image.id == id).values(tags))


def tiles(page):
    return [*map(int, re.findall(r'data-view="(\d+)"', page.text))]


def links(page):
    found = re.findall(r'<li><a href="(.+?)".*?<span>(.+?)</span>', page.text)
    return {words: html.unescape(url) for url, words in found}


def test_the_list_the_page_and_a_search_obey_the_same_filters(api, client):
    for filters, kept in (
        ({"file_name": "zoo"}, [1]),
        ({"file_name": "CAFÉ"}, [2]),
        ({"orientation": "portrait"}, [2]),
        ({"orientation": "landscape", "folder": "a"}, [1]),
        ({"min_rating": 3}, [1, 2]),
        ({"min_rating": 4, "camera": "one"}, [1]),
        ({"keyword": "BIRD"}, [1, 2]),
        ({"keyword": "%"}, []),
    ):
        assert ids(api.items("/collections/1/images", **filters)) == kept
        assert tiles(client.get("/collections/1", params=filters)) == kept
        started = client.post("/collections/1/search", params=filters, data={"image_id": 4})
        assert sorted(ids(api.items(f"{started.url.path}/results"))) == kept


def test_a_collection_and_an_album_sort_by_date_and_by_file_name(api):
    api.post("/albums", {"collection_id": 1, "name": "all", "image_ids": [4, 1, 3, 2]})
    for sort, order in (("newest", [2, 1, 3, 4]), ("oldest", [3, 1, 2, 4]), ("name", [4, 2, 3, 1])):
        for within in ({}, {"album_id": 1}):
            assert ids(api.items("/collections/1/images", sort=sort, **within)) == order
    assert ids(api.items("/collections/1/images", album_id=1, camera="One")) == [1, 3]


def test_facets_count_among_the_pictures_that_meet_the_filters(api):
    facets = api.get("/collections/1/facets", folder="a")
    assert facets["ratings"] == {"1": 2, "2": 2, "3": 2, "4": 1, "5": 1}
    assert facets["orientations"] == {"landscape": 1, "portrait": 1}
    assert facets["keywords"] == {"Bird": 2, "sea": 1}


def test_folders_and_dates_are_walked_down_and_up(client):
    def step(menu, address, words):
        query = address.partition("?")[2]
        return links(client.get(f"/collections/1/{menu}?{query}"))[words]

    for menu, walk in (
        ("subfolders", [("a", [1, 2]), ("day", [2]), ("a", [1, 2]), ("All folders", [1, 2, 3, 4])]),
        (
            "dates",
            [("2021", [1, 2]), ("June 2021", [1, 2]), ("7 June 2021", [2]), ("5 June 2021", [1])],
        ),
    ):
        address = ""
        for words, shown in walk:
            assert tiles(client.get(address := step(menu, address, words))) == shown


def test_later_tiles_keep_the_order_and_repeat_no_heading(client, monkeypatch):
    monkeypatch.setattr(browsing, "TILES_AT_ONCE", 1)
    address, seen = "/collections/1/tiles?sort=newest&taken_from=2020-01-01", []
    while address:
        page = client.get(html.unescape(address))
        seen += [*re.findall(r"<h2>(.+?)</h2>", page.text), *tiles(page)]
        address = "".join(re.findall(r'hx-get="(.+?)"', page.text))
    assert seen == ["June 2021", 2, 1, "January 2020", 3]


def test_the_filter_form_leads_to_an_address_that_holds_only_what_was_chosen(api, client):
    api.post("/albums", {"collection_id": 1, "name": "some", "image_ids": [3, 2]})
    form = {"album_id": 1, "min_rating": 3, "camera": "", "sort": "name"}
    page = client.post("/collections/1/filters", data=form)
    assert (page.url.raw_path, tiles(page)) == (b"/albums/1?min_rating=3&sort=name", [2])
    assert '"3" selected' in client.get("/collections/1/filters?album_id=1&min_rating=3").text


def test_the_best_rated_pictures_start_a_scale(api, client):
    scale = client.post("/collections/1/attributes?min_rating=3", data={"name": "sharp"}).url.path
    assert sorted(ids(api.items(f"{scale}/batch"))) == [1, 2]
    assert api.get("/albums")["total"] == 0


def test_a_search_with_a_part_of_a_picture_keeps_the_filters(api, client):
    form = re.findall(
        r'hx-post="(.+?)"', client.get("/collections/1/crop?image_id=4&keyword=sea").text
    )
    session = client.post(html.unescape(form[0]), data={"percent": [0, 0, 90, 90]}).url.path
    assert ids(api.items(f"{session}/results")) == [2]


def test_a_raw_file_shares_its_jpegs_tile_and_follows_it_into_an_album(api, client, library):
    with library.database.write() as db:
        db.get(Image, 2).companion_of = 3
    assert tiles(client.get("/collections/1?keyword=sea")) == [2]
    page = client.post("/collections/1/albums", data={"name": "kept", "selected": "3 1"})
    assert tiles(page) == [3, 1] and ids(api.items("/albums/1/images")) == [3, 2, 1]
    client.post("/albums/1/take-out", data={"selected": "3"})
    assert ids(api.items("/albums/1/images")) == [1]


def test_an_albums_export_holds_what_its_page_shows(api, client):
    api.post("/albums", {"collection_id": 1, "name": "some", "image_ids": [3, 2, 1]})
    for query in ("", "min_rating=3", "keyword=sea", "sort=newest"):
        page = client.get(f"/albums/1?{query}")
        form = page.text.partition('id="export"')[2].partition("</form>")[0]
        fields = re.findall(r'type="hidden" name="(.+?)" value="(.*?)"', form)
        table = api.table("/albums/1", **{name: html.unescape(text) for name, text in fields})
        shown = [api.get(f"/images/{id}")["path"] for id in tiles(page)]
        assert [line["path"] for line in table] == shown
    for filters in ("{", '{"stars": 5}', '{"album_id": 2}'):
        assert "filter" in api.refusal(422, "GET", "/albums/1/export", filters=filters)


def test_a_subfolder_is_found_in_any_letter_case_unless_one_has_just_that_name(
    api, library, folder
):
    for seed, path in enumerate(["Été/Sea/a.png", "Trip/b.png", "trip/c.png", "Trips/d.png"]):
        put(folder, path, seed)
    route = f"/collections/{index(library, folder).id}/images"

    def below(name):
        return [each["path"] for each in api.items(route, folder=name)]

    assert below("éTÉ") == below("été/sea") == ["Été/Sea/a.png"]
    assert (below("Trip"), below("trip")) == (["Trip/b.png"], ["trip/c.png"])
    assert sorted(below("TRIP")) == ["Trip/b.png", "trip/c.png"]
