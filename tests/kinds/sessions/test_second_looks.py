"""An answer that the others contradict is asked again."""

import re

import pytest

from tests.support import class_of, ids


@pytest.fixture
def zeros(api, digits):
    return [image["id"] for image in api.images(1) if class_of(image) == "0"]


@pytest.fixture
def slip(zeros):
    return zeros[5]


def taught(api, zeros, slip, **more):
    """A search for zeros, in which one of them was rejected."""
    session = api.start(1, zeros[0])
    others = {image["id"]: False for image in api.images(1)[40::30]}
    api.label(session, {id: id != slip for id in zeros[1:12]} | others, **more)
    return session


@pytest.fixture
def session(api, zeros, slip):
    return taught(api, zeros, slip)


def doubted(api, session, **params):
    return ids(api.items(f"{session}/second-looks", **params))


def look_again(api, session, id, relevant, status=200):
    body = {"labels": [{"image_id": id, "relevant": relevant}]}
    return api.post(f"{session}/second-looks", body, status=status)


def asking(page, id):
    """What a page that asks about the image sends with each action."""
    return {"keep": id, "step_id": re.search(r'step-id="(\d+)"', page)[1]}


def said(api, session, id):
    return [each["relevant"] for each in api.items(f"{session}/labels") if each["image_id"] == id]


def test_only_the_slip_is_asked_again_apart_from_the_batch_and_it_still_counts(api, session, slip):
    assert [(i["id"], i["relevant"]) for i in api.items(f"{session}/second-looks")] == [
        (slip, False)
    ]
    assert slip not in ids(api.items(f"{session}/batch"))
    assert slip in ids(api.items(f"{session}/results")[-10:])


@pytest.mark.parametrize(("second", "stands"), [(True, True), (False, False), (None, False)])
def test_the_second_answer_stands_and_there_is_no_third(api, session, slip, second, stands):
    for _ in range(2):  # A request that is sent twice is one step.
        look_again(api, session, slip, second)
    assert said(api, session, slip) == [stands] and doubted(api, session) == []
    api.post(f"{session}/undo")
    assert said(api, session, slip) == [False] and doubted(api, session) == [slip]


def test_an_answer_that_was_changed_on_purpose_is_left_alone_in_a_saved_model_too(api, zeros, slip):
    session = taught(api, zeros, None)
    api.label(session, {slip: False})
    api.label(session, {zeros[20]: True})
    copy = api.send_file("/collections/1/models", api.download(f"{session}/model"), 201)["session"]
    assert doubted(api, session) == doubted(api, f"/sessions/{copy['id']}") == []


def test_each_annotator_is_asked_only_about_their_own_answers(api, zeros, slip):
    session = taught(api, zeros, slip, annotator="Ann")
    assert doubted(api, session) == [] and doubted(api, session, annotator="Ann") == [slip]
    assert "ordinary label" in look_again(api, session, slip, True, 409)["error"]["message"]


def test_a_user_whose_answers_held_is_asked_less_readily(api, session, zeros, slip):
    for id in zeros[1:12]:
        if id != slip:
            look_again(api, session, id, True)
    assert doubted(api, session) == []


def test_the_papers_method_asks_nothing_twice(api, session):
    api("PATCH", session, {"learner": "paper"})
    assert doubted(api, session) == []


@pytest.mark.parametrize(
    ("mode", "field", "stands"),
    [("grid", "unmarked_yes", True), ("grid", "unmarked", False), ("one", "skip", False)],
)
def test_the_page_says_why_it_asks_again_and_asks_once(api, session, slip, mode, field, stands):
    page = api.client.get(session, params={"mode": mode}).text
    assert re.search(r'data-question="(\d+)"', page)[1] == str(slip)
    assert page.count("You said no, but your other answers suggest yes") == 1
    assert f'data-question="{slip}"' not in api.client.get(f"{session}/after/{slip}").text
    form = {field: slip} | asking(page, slip)
    reply = api.client.post(f"{session}/answer", params={"mode": mode}, data=form).text
    assert said(api, session, slip) == [stands]
    assert f'data-question="{slip}"' not in reply and "answered elsewhere" not in reply


def test_an_unmarked_picture_leaves_a_second_look_that_was_taken_elsewhere(api, session, slip):
    form = {"unmarked": slip} | asking(api.client.get(f"{session}?mode=grid").text, slip)
    look_again(api, session, slip, True)
    assert "answered elsewhere" in api.client.post(f"{session}/answer", data=form).text
    assert said(api, session, slip) == [True]


def test_an_answer_that_is_repeated_in_the_large_view_ends_the_asking(api, session, slip):
    form = {"no": slip} | asking(api.client.get(f"{session}?mode=grid").text, slip)
    reply = api.client.post(f"{session}/decide_tile", data=form).text
    assert f'data-question="{slip}"' not in reply
    assert said(api, session, slip) == [False] and doubted(api, session) == []
