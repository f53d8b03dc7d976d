import numpy as np
import pytest

from tests.support import ids, import_array


@pytest.fixture
def plane(api, library):
    """Points in a plane, and an attribute for each axis that has been taught exactly."""
    points = np.random.default_rng(0).normal(size=(400, 2))
    points[0] = 0.2
    id = import_array(library, points)
    for axis in range(2):
        levels = {row + 1: round(100 + 10 * points[row, axis]) for row in range(40)}
        api.grade(api.attribute(id, learner="paper"), levels)
    return lambda images: points[np.array(ids(images)) - 1] - points[0]


def constrain(api, session, attribute_id, relation, image_id=1):
    body = {"attribute_id": attribute_id, "image_id": image_id, "relation": relation}
    return api.post(f"{session}/constraints", body, status=201)["id"]


def top(api, session):
    return api.get(f"{session}/results", limit=12, hide_answered=True)["items"]


@pytest.mark.parametrize("learner", ["auto", "paper"])
def test_constraints_combine_steer_the_batch_and_can_be_removed(api, plane, learner):
    session = api.start(1, 1, learner=learner)
    before = api.get(f"{session}/results")
    given = [constrain(api, session, 1, "less"), constrain(api, session, 2, "more")]
    assert (plane(top(api, session)) * [-1, 1] > -0.1).all()  # Constraints are soft.
    assert (plane(api.items(f"{session}/batch")) * [-1, 1] > -0.3).all()
    assert api.get(f"{session}/results")["total"] == 400
    assert constrain(api, session, 2, "same") == given[1]
    assert abs(plane(top(api, session))[:, 1]).max() < 0.3
    for id in given:
        api("DELETE", f"{session}/constraints/{id}", status=204)
    assert api.get(f"{session}/results") == before


def test_constraints_move_relevant_pictures_but_the_not_relevant_stay_last(api, plane):
    images = api.images(1)
    lowest, *_, highest = (images[at]["id"] for at in np.argsort(plane(images)[:, 0]))
    session = api.start(1, 1)
    api.label(session, {lowest: True, highest: False})
    constrain(api, session, 1, "more")
    order = ids(api.items(f"{session}/results"))
    assert order.index(lowest) > 100 and order[-1] == highest


def test_a_constraint_follows_its_attribute_and_goes_with_it(api, plane):
    session, attribute = api.start(1, 1), api.attribute(1, learner="paper")
    before = top(api, session)
    constrain(api, session, 3, "more")
    assert top(api, session) == before
    api.grade(attribute, {i["id"]: round(100 - 10 * plane([i])[0, 0]) for i in api.images(1)[:30]})
    assert plane(top(api, session))[:, 0].max() < 0.1 < plane(before)[:, 0].max()
    api("DELETE", attribute, status=204)
    assert api.items(f"{session}/constraints") == [] and top(api, session) == before


def test_sorting_orders_the_matches_and_leaves_the_rest(api, plane):
    session = api.start(1, 1)
    for _ in range(3):
        api.answer_batch(session, lambda image: plane([image])[0, 1] > 0)
    before = api.get(f"{session}/results", limit=400)
    for descending, sign in ((True, -1), (False, 1)):
        api("PATCH", session, {"sort": {"attribute_id": 1, "descending": descending}})
        after, matches = api.items(f"{session}/results"), before["matches"]
        assert after[matches:] == before["items"][matches:]
        assert sign * np.corrcoef(plane(after[:matches])[:, 0], range(matches))[0, 1] > 0.9
    api("PATCH", session, {"sort": None})
    assert api.items(f"{session}/results") == before["items"]


@pytest.mark.parametrize("learner", ["auto", "paper"])
def test_an_attribute_from_a_session_asks_about_its_results_and_reranks_them(api, library, learner):
    points = np.random.default_rng(0).normal(size=(400, 8))

    def plane(images):
        return points[np.array(ids(images)) - 1]

    session = api.start(import_array(library, points), 1)
    best = set(ids(api.items(f"{session}/results")[:50]))
    attribute = api.attribute(1, session_id=1, learner=learner)
    for _ in range(6):
        pairs = api.answer_pairs(attribute, lambda image: plane([image])[0, 0])
        assert {image["id"] for pair in pairs for image in pair.values()} <= best
    results = api.items(f"{session}/results")[:50]
    assert set(ids(results)) == best
    assert np.corrcoef(plane(results)[:, 0], range(50))[0, 1] < -0.7
    api("DELETE", session)
    assert api.get(attribute)["session_id"] is None and len(api.items(f"{attribute}/pairs")) == 5


def test_bad_constraints_name_their_cause(api, library, plane):
    other = api.get(api.attribute(import_array(library, [[1.0]], "other")))["id"]
    session, good = api.start(1, 1), {"attribute_id": 1, "image_id": 1, "relation": "more"}
    for change, cause in [
        ({"attribute_id": 99}, "does not exist"),
        ({"attribute_id": other}, "another collection"),
        ({"image_id": 401}, "another collection"),
        ({"relation": "most"}, "'more', 'less' or 'same'"),
    ]:
        assert cause in api.refusal(422, "POST", f"{session}/constraints", good | change)
    id = constrain(api, session, 1, "more")
    assert "another session" in api.refusal(404, "DELETE", f"{api.start(1, 2)}/constraints/{id}")
