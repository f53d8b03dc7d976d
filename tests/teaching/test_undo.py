import pytest


@pytest.fixture
def session(api, digits):
    return api.start(digits, 1)


def answered(api, session):
    return {label["image_id"]: label["relevant"] for label in api.items(f"{session}/labels")}


def test_undo_brings_back_an_answer_that_was_taken_back(api, session):
    api.label(session, {2: True, 3: False}), api.label(session, {4: True})
    api("DELETE", f"{session}/labels/2")
    assert api.post(f"{session}/undo")["undone"] == "Undid: taking back 1 answer"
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
    assert api.post(f"{session}/redo")["redone"] == "Redid: 1 answer"
