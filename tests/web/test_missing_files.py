import shutil

import pytest

from tests.support import index, put


@pytest.fixture
def taught(api, library, folder):
    """A search from 0.png, with a yes to 1.png, and a scale on which 1.png beats 2.png."""
    for seed in range(5):
        put(folder, f"{seed}.png", seed)
    api.label(session := api.start(index(library, folder).id, 1), {2: True, 4: False})
    api.compare(attribute := api.attribute(1), (2, 3, "left"))
    return session, attribute


def delete(library, folder, *seeds):
    for seed in seeds:
        (folder / f"{seed}.png").unlink()
    index(library, folder)


def test_missing_files_are_listed_with_their_answers(api, library, folder, taught):
    delete(library, folder, 0, 1, 2)
    missing = api.get("/collections/1/missing")
    assert (missing["total"], missing["answers"]) == (3, 2)
    listed = [(image["path"], image["answers"], image["replaced"]) for image in missing["items"]]
    assert listed == [("0.png", 0, False), ("1.png", 2, False), ("2.png", 1, False)]
    assert api.client.get(missing["items"][0]["thumbnail_url"]).status_code == 200
    shutil.rmtree(library.home(1) / "thumbnails")
    assert api.items("/collections/1/missing")[0]["thumbnail_url"] is None
    for method in ("GET", "DELETE"):
        api.refusal(404, method, "/collections/2/missing")


def test_clearing_empties_the_list_and_leaves_all_that_was_taught(api, library, folder, taught):
    session, attribute = taught
    delete(library, folder, 0, 1)
    routes = (f"{session}/labels", f"{session}/results", attribute, f"{attribute}/ranking")
    before = [api.get(route) for route in routes]
    assert api("DELETE", "/collections/1/missing") == {"cleared": 2}
    index(library, folder)
    assert (api.get("/collections/1")["missing"], api.items("/collections/1/missing")) == (0, [])
    assert [api.get(route) for route in routes] == before

    put(folder, "1.png", 1), delete(library, folder, 2)
    assert api.items(f"{session}/results")[0].items() >= {"id": 2, "label": "relevant"}.items()
    delete(library, folder, 1)
    assert [image["path"] for image in api.items("/collections/1/missing")] == ["1.png", "2.png"]


def test_a_damaged_picture_is_counted_once_and_returns_when_mended(api, library, folder, taught):
    def counts():
        collection = api.get(f"/collections/{index(library, folder).id}")
        return [collection[name] for name in ("images", "skipped", "missing")]

    put(folder, "1.png", b"damaged")
    assert counts() == counts() == [4, 1, 0]
    (folder / "1.png").unlink()
    assert counts() == [4, 0, 1]
    put(folder, "1.png", 1)
    assert counts() == [5, 0, 0] and api.items(f"{taught[0]}/results")[1]["label"] == "relevant"
