import re

import pytest

from tests.kinds.classifiers.support import classifier, give, teach
from tests.support import class_of, ids


@pytest.fixture
def session(api, digits):
    return api.start(digits, 1)


def answered(api, session):
    return {label["image_id"]: label["relevant"] for label in api.items(f"{session}/labels")}


def test_undo_brings_back_an_answer_that_was_taken_back(api, session):
    api.label(session, {2: True, 3: False}), api.label(session, {4: True})
    api("DELETE", f"{session}/labels/2")
    assert api.post(f"{session}/undo")["undone"] == "Undid: taking back 1 answer on 0010.png"
    assert answered(api, session) == {2: True, 3: False, 4: True}


def test_undo_takes_an_import_away_whoever_it_names(api, session):
    api.label(session, {2: True})
    api.send_file(f"{session}/import", b"path,label,annotator\n1/0001.png,no,a\n2/0002.png,no,b")
    assert api.post(f"{session}/undo")["undone"] == "Undid: an import of 2 answers"
    assert answered(api, session) == {2: True}


def test_only_with_any_does_undo_reverse_a_change_of_settings(api, session):
    api.label(session, {2: True}), api.label(session, {3: False})
    api("PATCH", session, {"cutoff": 7})
    assert api.post(f"{session}/undo")["cutoff"] == 7
    assert api.post(f"{session}/undo", any=True)["cutoff"] is None
    assert answered(api, session) == {2: True}


def test_undo_leaves_other_peoples_steps(api, session):
    api.label(session, {2: True}), api.label(session, {3: False}, annotator="other")
    api.post(f"{session}/undo")
    assert api.post(f"{session}/undo", any=True)["undone"] is None
    assert answered(api, session) == {3: False}


def test_redo_reverses_undos_until_something_else_is_done(api, session):
    api.label(session, {2: True, 3: True}), api.label(session, {2: False})
    api.post(f"{session}/undo"), api.post(f"{session}/undo")
    assert api.post(f"{session}/redo")["redone"] == "Redid: 2 answers"
    api.label(session, {4: False})
    assert api.post(f"{session}/redo")["redone"] is None
    assert answered(api, session) == {2: True, 3: True, 4: False}


def test_a_colleagues_answer_does_not_take_redo_away(api, session):
    api.label(session, {2: True}), api.post(f"{session}/undo")
    api.label(session, {3: False}, annotator="other")
    assert api.post(f"{session}/redo")["redone"] == "Redid: 1 answer, “yes” on 0010.png"


def test_an_undone_grid_comes_back_with_its_marks_and_no_others(api, client, session):
    grid = {"keep": [2, 3, 4], "yes": [2], "no": [3], "unmarked": [4]}
    client.post(f"{session}/answer?mode=grid", data=grid).raise_for_status()
    page = client.post(f"{session}/undo?mode=grid").text
    marks = re.findall(r'data-question="(\d+)"(?: data-mark="(\w+)")?', page)
    assert marks[:3] == [("2", "yes"), ("3", "no"), ("4", "")]


@pytest.mark.parametrize("is_search", [True, False])
def test_undoing_the_start_of_a_second_check_brings_the_first_back(api, client, digits, is_search):
    route = api.taught(1, api.images(1)[0]) if is_search else teach(api, classifier(api, 1), 3)
    questions = api.post(f"{route}/check")["questions"]
    if is_search:
        api.label(route, {image["id"]: class_of(image) == "0" for image in questions})
    else:
        give(api, route, {image["id"]: class_of(image) for image in questions})
    first = api.get(f"{route}/check")
    api.post(f"{route}/check")
    page = client.post(
        f"{route}/undo?mode=check", data={"keep": ids(api.get(f"{route}/check")["questions"])[:1]}
    ).text
    assert api.get(f"{route}/check") == first
    assert 'id="checking"' not in page and "data-question" not in page
