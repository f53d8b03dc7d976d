"""A scale is carried over to another collection, and taught on there."""

import numpy as np
import pytest

from tests.colours import stripes_of
from tests.support import class_of, digit_of, ids, import_array, index, put


@pytest.fixture
def shoots(library, digits_folder, tmp_path):
    """Collections 1 to 3, of 100 digits each."""
    for number, file in enumerate(sorted(digits_folder.glob("*/*"))):
        put(tmp_path / f"shoot{number % 3 + 1}", file.relative_to(digits_folder), file.read_bytes())
    for number in (1, 2, 3):
        index(library, tmp_path / f"shoot{number}")


@pytest.fixture
def old(api, shoots):
    """A scale of the first shoot, with 30 answers."""
    scale = api.attribute(1)
    for _ in range(6):
        api.answer_pairs(scale, digit_of)
    return scale


def carried(api, scale, collection, **options):
    body = {"collection_id": collection, "from_attribute_id": api.get(scale)["id"], **options}
    return f"/attributes/{api.post('/attributes', body, status=201)['id']}"


def offered(api, collection):
    found = api.items("/attributes/offered", collection_id=collection)
    return [(each["id"], each["collection_name"], each["comparisons"]) for each in found]


def test_it_orders_as_the_saved_model_does_before_any_new_answer(api, old):
    before = api.get(old), api.table(old, scope="answers")
    new = carried(api, old, 2)
    api.send_file("/collections/2/models", api.download(f"{old}/model"), 201)
    assert api.table(new) == api.table("/attributes/3") and api.accuracy(new, digit_of) > 0.65
    pairs = api.answer_pairs(new, digit_of)
    assert {p[side]["id"] for p in pairs for side in ("left", "right")} <= set(ids(api.images(2)))
    assert api.get(new).items() >= {"name": "large", "comparisons": 35}.items()
    assert (api.get(old), api.table(old, scope="answers")) == before


def test_it_has_the_pictures_and_the_settings_that_are_asked_for_and_not_the_old_ones(api, old):
    pin, out = ids(api.images(1)[:2])
    api("PATCH", old, {"filters": {"folder": "0"}, "best": 3, "pinned": [pin], "thrown_out": [out]})
    plain = api.get(api.attribute(2, name="plain"))
    new = api.get(carried(api, old, 2))
    same = ("filters", "best", "pinned", "thrown_out")
    assert [new[name] for name in same] == [plain[name] for name in same]

    api("PATCH", old, {"best": None, "learner": "paper"})
    sevens = carried(api, old, 2, filters={"folder": "7"}, best=4, variety=0, name="fine")
    assert [*map(class_of, api.items(f"{sevens}/best"))] == ["7"] * 4
    assert api.get(sevens)["name"] == "fine"
    some = ids(api.images(2)[:9])
    album = api.collection(2).new_album("some", some)
    in_album = carried(api, old, 2, album_id=album.id)
    assert set(ids(api.items(f"{in_album}/ranking"))) == set(some)
    assert api.get(in_album)["name"] == "large (2)"
    api("PATCH", search := api.start(2, some[0]), {"cutoff": 20})
    found = {line["path"] for line in api.table(carried(api, old, 2, session_id=1))}
    assert found == {line["path"] for line in api.table(search)}


@pytest.mark.parametrize("annotator", [None, "Ann"])
def test_undo_stops_at_the_carried_answers(api, old, annotator):
    judge = {"annotator": annotator} if annotator else {}
    api.answer_pairs(old, digit_of, **judge)
    api.answer_pairs(new := carried(api, old, 2), digit_of, **judge)
    assert api.post(f"{new}/undo", any=True, **judge)["comparisons"] == 35
    again = api.post(f"{new}/undo", any=True, **judge)
    assert (again["comparisons"], again["undone"]) == (35, None)
    first = api.items(f"{new}/comparisons")[0]
    api("DELETE", f"{new}/comparisons/{first['left_id']}/{first['right_id']}")
    assert api.get(new)["comparisons"] == 34


def test_answers_add_up_from_shoot_to_shoot_and_only_the_last_copy_is_offered(api, old):
    assert (offered(api, 1), offered(api, 2)) == ([], [(1, "shoot1", 30)])
    api.answer_pairs(second := carried(api, old, 2), digit_of)
    api("PATCH", old, {"name": "used later"})
    assert offered(api, 3) == [(2, "shoot2", 35)]
    api.answer_pairs(carried(api, second, 3), digit_of)
    assert offered(api, 1) == [(3, "shoot3", 40)]
    api("DELETE", second)
    assert offered(api, 2) == [(3, "shoot3", 40)]
    api.answer_pairs(old, digit_of, first=1)  # Now each has an answer that the other lacks.
    assert offered(api, 2) == [(1, "shoot1", 31), (3, "shoot3", 40)]
    api("DELETE", "/collections/1")
    assert api.accuracy(carried(api, "/attributes/3", 2), digit_of) > 0.65


def test_of_copies_with_no_answers_of_their_own_one_is_offered(api, old):
    carried(api, old, 2), carried(api, old, 2)
    assert offered(api, 3) == [(3, "shoot2", 30)]
    api.answer_pairs(old, digit_of)
    assert offered(api, 3) == [(1, "shoot1", 35)]


def test_a_scale_that_has_been_taught_nothing_is_neither_offered_nor_carried(api, digits, library):
    other = import_array(library, np.eye(4, dtype="f4"), "other")
    own = import_array(library, np.eye(4, dtype="f4"), "own")
    a, b, c, d = ids(api.images(other))
    api.compare(scale := api.attribute(other), (a, b, "skip"), (c, d, "same"))
    api.grade(scale, {a: 3, b: 3, c: None})
    body = {"collection_id": own, "from_attribute_id": 1}
    assert "Teach it first" in api.refusal(409, "POST", "/attributes", body)
    assert offered(api, own) == []
    api.grade(scale, {d: 4})
    assert (offered(api, own), offered(api, digits)) == ([(1, "other", 2)], [])
    assert offered(api, import_array(library, np.eye(5, dtype="f4"), "longer")) == []


def test_a_scale_whose_vectors_are_lost_is_not_offered(api, library, old):
    api.answer_pairs(api.attribute(2), digit_of)
    library.vector_file(library.collection(1)).path.unlink()
    assert offered(api, 3) == [(2, "shoot2", 5)]


def test_a_refusal_names_its_cause_and_stores_nothing(api, library, old, folder):
    put(folder, "a.png", 1)
    other = index(library, folder, encoder="classic").id
    assert offered(api, other) == []
    for change, status, cause in [
        ({"collection_id": other}, 409, "taught on pixels"),
        ({"collection_id": 9}, 422, "no collection 9"),
        ({"from_attribute_id": 9}, 422, "no scale 9"),
        ({"from_attribute_id": None}, 422, "Give a `name`"),
        ({"name": " "}, 422, "1 to 200 characters"),
        ({"session_id": 4}, 422, "Session 4 does not exist"),
    ]:
        body = {"collection_id": 2, "from_attribute_id": 1} | change
        assert cause in api.refusal(status, "POST", "/attributes", body)
    assert api.get("/attributes")["total"] == 1
    assert "no collection 9" in api.refusal(422, "GET", "/attributes/offered", collection_id=9)


def test_the_client_carries_a_scale_with_its_hint(api, library, stripes, colours, tmp_path):
    scale = api.attribute(stripes, hint={"more": "red", "less": "blue"})
    api.answer_pairs(scale, lambda image: stripes_of(image, "red"))
    put(tmp_path / "other", "a.png", 1), put(tmp_path / "other", "b.png", 2)
    other = api.collection(index(library, tmp_path / "other", encoder=colours).id)
    (offer,) = other.offered_scales()
    new = other.new_scale(from_scale=offer, best=1)
    assert (new.name, new.info()["hint"], len(new.best())) == ("large", api.get(scale)["hint"], 1)
    assert other.new_scale("bare", from_scale=offer, hint=None).info()["hint"] is None
