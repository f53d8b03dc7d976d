import re
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa

from morelike.judges.tables import Asked
from morelike.library.tables import Album
from tests.kinds.sessions.test_working_set import large  # noqa: F401
from tests.support import digit_of, ids, import_array


def taught(api, collection, level=digit_of, rounds=4, **options):
    attribute = api.attribute(collection, **options)
    for _ in range(rounds):
        api.answer_pairs(attribute, level)
    return attribute


def picks(api, attribute, **params):
    return ids(api.get(f"{attribute}/best", **params)["items"])


def on_the_page(html):
    return [int(id) for id in re.findall(r'id="pick-(\d+)"', html)]


def asked(api, attribute):
    return {pair[side]["id"] for pair in api.items(f"{attribute}/pairs") for side in pair}


def album_of(library, collection, image_ids):
    with library.database.write() as db:
        held = np.array(image_ids, "<i8").tobytes()
        db.add(album := Album(collection_id=collection, name="Few <of them>", image_ids=held))
        db.flush()
        return album.id


def test_questions_aim_at_the_top_and_find_it(api, digits):
    attribute = taught(api, digits, rounds=8, best=12)
    place = {id: at for at, id in enumerate(ids(api.items(f"{attribute}/ranking")))}
    assert np.median([place[id] for id in asked(api, attribute)]) < 45
    assert np.median([place[id] for id in ids(api.items(f"{attribute}/batch"))]) < 45
    assert np.mean([digit_of(image) >= 8 for image in api.items(f"{attribute}/best")]) >= 0.8
    assert api("PATCH", attribute, {"best": None})["best"] is None
    assert np.median([place[id] for id in asked(api, attribute)]) > 45


def test_without_variety_the_picks_are_the_top_of_the_ranking(api, digits):
    attribute = taught(api, digits, rounds=1, variety=0)
    assert picks(api, attribute, count=7) == ids(api.items(f"{attribute}/ranking"))[:7]
    assert "how many" in api.refusal(409, "GET", f"{attribute}/best")


@pytest.mark.parametrize(("spread", "variety"), [(0.02, 0.1), (0.35, 0.5)])
def test_with_variety_a_burst_gives_one_pick(api, library, spread, variety):
    """The wider bursts are too loose to count as near-duplicates, so the penalty parts them."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(40, 64)).repeat(5, axis=0) + random.normal(0, spread, (200, 64))
    collection = import_array(library, vectors)
    burst = {id: at // 5 for at, id in enumerate(sorted(ids(api.images(collection))))}
    attribute = taught(api, collection, lambda image: burst[image["id"]], best=12, variety=0)
    assert len({burst[id] for id in picks(api, attribute)}) <= 6
    varied = picks(api, attribute, variety=variety)
    assert len({burst[id] for id in varied}) == 12
    assert varied[0] == picks(api, attribute)[0]
    sibling = next(id for id in burst if burst[id] == burst[varied[0]] and id != varied[0])
    api("PATCH", attribute, {"variety": variety, "pinned": [sibling]})
    assert sibling in picks(api, attribute)
    assert len({burst[id] for id in picks(api, attribute)}) == 12


def test_pins_and_throw_outs_are_steps_that_undo_names(api, client, digits):
    attribute = taught(api, digits, best=5, variety=0)
    ranking = ids(api.items(f"{attribute}/ranking"))
    client.post(f"{attribute}/throw_out", data={"image_id": ranking[0]})
    assert picks(api, attribute) == ranking[1:6]
    reply = client.post(f"{attribute}/pin", data={"image_id": ranking[-1]})
    assert on_the_page(reply.text) == picks(api, attribute) == [*ranking[1:5], ranking[-1]]
    client.post(f"{attribute}/variety", data={"variety": 0.5})
    first, last = (Path(api.get(f"/images/{ranking[at]}")["path"]).name for at in (0, -1))
    for words in (
        "a change of the variety from 0.0 to 0.5",
        f"pinning {last}",
        f"throwing out {first}",
    ):
        assert api.post(f"{attribute}/undo", any=True)["undone"] == f"Undid: {words}"
    assert picks(api, attribute) == ranking[:5]


def test_a_picture_that_is_decided_is_not_asked_about(api, digits):
    attribute = taught(api, digits, best=12)
    pinned, *thrown_out = asked(api, attribute)
    api("PATCH", attribute, {"thrown_out": [pinned, *thrown_out]})
    assert api("PATCH", attribute, {"pinned": [pinned]})["thrown_out"] == thrown_out
    assert asked(api, attribute).isdisjoint([pinned, *thrown_out])


@pytest.mark.parametrize("source", ["collection", "session", "album"])
def test_the_page_the_list_and_the_export_hold_the_same_picks(api, client, library, digits, source):
    within, options = ids(api.images(digits)), {}
    if source == "session":
        options["session_id"] = api.get(session := api.start(digits, within[0]))["id"]
        within = ids(api.items(f"{session}/results"))[:50]
    elif source == "album":
        options["album_id"] = album_of(library, digits, within := within[::9])
    attribute = taught(api, digits, lambda image: image["id"], 2, best=6, variety=0.6, **options)
    best = api.items(f"{attribute}/best")
    assert len(best) == 6 and {*ids(best), *asked(api, attribute)} <= set(within)
    assert on_the_page(client.get(attribute).text) == ids(best)
    assert [row["path"] for row in api.table(attribute, scope="best")] == [i["path"] for i in best]


def test_the_page_names_its_album_and_says_when_that_is_gone(api, client, library, digits):
    album = album_of(library, digits, ids(api.images(digits))[::100])
    attribute = taught(api, digits, rounds=1, best=12, variety=0.5, album_id=album)
    page = client.get(attribute).text
    assert "Few &lt;of them&gt;" in page and "Only 3 pictures can be picked" in page
    before = picks(api, attribute)
    api("DELETE", f"/albums/{album}")
    assert "Few &lt;of them&gt; (a removed album)" in client.get(attribute).text
    assert picks(api, attribute) == before


def test_the_form_starts_picking_and_the_page_says_what_to_do(api, client, digits):
    page = client.post(f"/collections/{digits}/attributes", data={"name": "high", "best": 3})
    assert "Choose the picture that is more high." in page.text
    attribute = page.url.path
    api.answer_pairs(attribute, digit_of)
    assert "Answer a few more" in client.get(attribute).text
    ranking = ids(api.items(f"{attribute}/ranking"))
    api.compare(attribute, *((top, id, "left") for id in ranking[-12:] for top in ranking[:3]))
    assert "The picks have settled" in client.get(attribute).text


def test_bad_settings_are_refused(api, client, digits):
    attribute = api.attribute(digits, best=3)
    for body in ({"best": 0}, {"best": 1001}, {"variety": 1.5}, {"pinned": [10**6]}):
        api.refusal(422, "PATCH", attribute, body)
    assert "both" in api.refusal(422, "PATCH", attribute, {"pinned": [1], "thrown_out": [1]})
    assert "auto" in api.refusal(422, "PATCH", attribute, {"learner": "paper"})
    api.refusal(422, "GET", f"{attribute}/best", variety="nan")
    for best in ("", 0):
        assert client.post(f"{attribute}/best", data={"best": best}).status_code == 422


def test_a_colleague_is_asked_the_pairs_that_aim_at_the_top(api, client, library, digits):
    attribute = taught(api, digits, best=12)
    client.get(api.post(f"{attribute}/links", {"name": "Ann", "overlap": 0})["url"])
    with library.database.read() as db:
        dealt = {
            id for each in db.scalars(sa.select(Asked)) for id in (each.left_id, each.right_id)
        }
    assert dealt and dealt <= asked(api, attribute)


def test_a_working_set_gives_one_list_of_picks_with_pins_from_outside_it(api, large):  # noqa: F811
    attribute = taught(api, large, lambda image: int(image["path"]) % 30, best=8, variety=0.3)
    pinned = ids(api.get(f"{attribute}/ranking", reverse=True, limit=2)["items"])
    api("PATCH", attribute, {"pinned": pinned})
    best = api.items(f"{attribute}/best")
    assert len(best) == 8 and ids(best)[:-3:-1] == pinned
    assert [row["path"] for row in api.table(attribute, scope="best")] == [i["path"] for i in best]
    assert ids(api.items(f"{attribute}/ranking", scope="best", reverse=True)) == ids(best)[::-1]
    assert len(asked(api, attribute)) == 10


def test_a_saved_model_goes_on_picking(api, digits):
    model = api.download(f"{api.attribute(digits, best=7, variety=0.5)}/model")
    (loaded,) = api.send_file("/collections/1/models", model, 201)["attributes"]
    assert (loaded["best"], loaded["variety"]) == (7, 0.5)
