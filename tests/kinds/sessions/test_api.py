import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morelike.encoders import siglip2
from morelike.kinds.registry import opened
from morelike.kinds.sessions.session import Session
from morelike.library.library import Library
from morelike.teaching.listing import View, listed
from tests.encoders.test_encoders import FLOWER, TEMPLE
from tests.support import (
    average_precision,
    class_of,
    encoded,
    ids,
    import_array,
    index,
    need_model,
    put,
)

METHODS = pytest.mark.parametrize("learner", ["auto", "paper"])


def labels_of(api, session):
    return [(label["image_id"], label["relevant"]) for label in api.items(f"{session}/labels")]


def state_of(api, session):
    return api.items(f"{session}/batch"), api.items(f"{session}/results")


def is_eight(image):
    return class_of(image) == "8"


@METHODS
def test_answers_improve_the_results(api, digits, learner):
    session = api.start(digits, next(filter(is_eight, api.images(digits)))["id"], learner=learner)
    before = average_precision([*map(is_eight, api.items(f"{session}/results"))])
    assert api.get(f"{session}/results")["matches"] is None
    for _ in range(4):
        api.answer_batch(session, is_eight)
    after = average_precision([*map(is_eight, api.items(f"{session}/results"))])
    assert after > max(before + 0.1, 0.9)
    assert api.get(f"{session}/results")["matches"] == pytest.approx(30, abs=10)


@METHODS
def test_labelled_pictures_are_pinned_and_never_asked_again(api, digits, learner):
    session = api.start(digits, 1, learner=learner)
    order = ids(api.items(f"{session}/results"))
    api.label(session, {order[-1]: True, order[1]: False, order[2]: None})
    results = api.items(f"{session}/results")
    assert [(r["id"], r["label"]) for r in results if r["label"]] == [
        (1, "relevant"),
        (order[-1], "relevant"),
        (order[2], "skipped"),
        (order[1], "not_relevant"),
    ]
    assert ids(results)[:2] == [1, order[-1]] and results[-1]["id"] == order[1]
    unanswered = api.items(f"{session}/results", hide_answered=True)
    assert sorted(ids(unanswered)) == sorted(ids(results[2:-1]))
    assert not {1, order[-1], order[1], order[2]} & set(ids(api.items(f"{session}/batch")))


@METHODS
def test_between_the_pinned_pictures_the_results_fall_by_score(api, digits, learner):
    session = api.start(digits, 1, learner=learner)
    api.label(session, {300: True, 2: False, 3: None})
    middle = api.items(f"{session}/results")[2:-1]
    assert middle == sorted(middle, key=lambda result: -result["score"])
    assert api.items(f"{session}/results", hide_answered=True) == middle


@given(
    st.lists(
        st.one_of(
            st.dictionaries(st.integers(2, 5), st.sampled_from([True, False, None]), max_size=3),
            st.just("undo"),
        ),
        max_size=8,
    )
)
def test_labels_repeat_replace_and_undo_as_a_plain_history_would(api, digits, actions):
    session, history = api.start(digits, 1), [{}]
    for action in actions:
        if action == "undo":
            api.post(f"{session}/undo")
            history = history[:-1] or [{}]
            continue
        api.label(session, action)
        changed = {id: said for id, said in action.items() if history[-1].get(id, 0.5) != said}
        if changed:
            kept = {id: said for id, said in history[-1].items() if id not in changed}
            history.append(kept | changed)
    assert labels_of(api, session) == list(history[-1].items())


@METHODS
def test_batch_and_results_depend_on_the_answers_alone(api, library, digits, learner):
    session = api.start(digits, 250, learner=learner, batch_size=4)
    for _ in range(3):
        api.answer_batch(session, is_eight, first=3)
    batch, results = state_of(api, session)
    api.label(session, {batch[0]["id"]: True})
    assert state_of(api, session) != (batch, results)
    api("DELETE", f"{session}/labels/{batch[0]['id']}", status=204)
    assert state_of(api, session) == (batch, results)
    with opened(Library(library.settings), Session, api.get(session)["id"]) as afresh:
        assert [image.id for image in afresh.batch()] == ids(batch)
        assert listed(afresh.fit, View(), 300).scores == [r["score"] for r in results]


def test_annotators_vote_and_undo_apart(api, digits):
    session = api.start(digits, 1)
    for annotator, said in (("a", True), ("b", False), ("c", False)):
        api.label(session, {9: said}, annotator=annotator)
    assert api.items(f"{session}/results")[-1]["id"] == 9
    api.post(f"{session}/undo", annotator="b")
    api("DELETE", f"{session}/labels/9", annotator="c")
    assert [label["annotator"] for label in api.items(f"{session}/labels")] == ["a"]
    assert api.items(f"{session}/results")[1]["id"] == 9


def test_find_more_asks_about_the_best_and_the_method_can_change(api, digits):
    session = api.start(digits, 1, selector="top")
    assert ids(api.items(f"{session}/batch")) == ids(api.items(f"{session}/results"))[1:11]
    api("PATCH", session, {"selector": "auto", "batch_size": 3})
    assert api("PATCH", session, {"learner": "paper"})["selector"] == "apal"
    assert len(api.items(f"{session}/batch")) == 3


@METHODS
def test_an_upload_finds_its_like_alone_or_with_a_picture(api, digits, digits_folder, learner):
    file = next((digits_folder / "6").iterdir())
    upload = api.upload(file.read_bytes()).json()["id"]
    session = api.start(digits, query={"upload_ids": [upload]}, learner=learner)
    top = api.items(f"{session}/results")[:8]
    assert top[0]["path"] == f"6/{file.name}" and {class_of(image) for image in top} == {"6"}
    mixed = api.start(digits, query={"upload_ids": [upload], "image_ids": [1]}, learner=learner)
    assert {class_of(image) for image in api.items(f"{mixed}/results")[:30]} == {"0", "6"}


def test_words_search_and_answers_correct_them(api, library, folder):
    need_model(siglip2.CHECKPOINT)
    for name, picture in (("flower", FLOWER), ("temple", TEMPLE)):
        for turn in (0, 8):
            put(folder, f"{name}/{turn}.jpg", encoded(picture.rotate(turn), "JPEG"))
    id = index(library, folder, encoder="siglip2").id
    for learner in ("auto", "paper"):
        session = api.start(id, query={"text": "a flower"}, learner=learner)
        flower, _, temple, _ = results = api.items(f"{session}/results")
        assert [*map(class_of, results)] == ["flower", "flower", "temple", "temple"]
        api.label(session, {flower["id"]: False})
        api.label(session, {temple["id"]: True})
        assert class_of(api.items(f"{session}/results")[1]) == "temple"
    long = api.start(id, query={"text": "a flower " * 60})
    assert api.get(long)["query"]["text_cut"] and "only its start" in api.client.get(long).text


@METHODS
@pytest.mark.parametrize("said", [True, False, None])
def test_one_answer_to_everything_ends_with_nothing_to_ask(api, library, learner, said):
    id = import_array(library, np.random.default_rng(0).normal(size=(12, 4)))
    session = api.start(id, 1, learner=learner, batch_size=5)
    assert [len(api.answer_batch(session, lambda _: said)) for _ in range(4)] == [5, 5, 1, 0]
    assert len(api.items(f"{session}/results")) == 12
    assert "Nothing left to ask" in api.client.get(f"{session}?mode=one").text


@METHODS
def test_a_collection_of_one(api, library, learner):
    session = api.start(import_array(library, [[3.0]]), 1, learner=learner)
    batch, results = state_of(api, session)
    assert (batch, ids(results)) == ([], [1])


@METHODS
def test_identical_pictures_are_asked_once_and_tie_by_id(api, library, folder, learner):
    for seed in range(4):
        for copy in "abc":
            put(folder, f"{seed}/{copy}.png", seed)
    session = api.start(index(library, folder).id, 1, learner=learner)
    batch, results = state_of(api, session)
    assert sorted(map(class_of, batch)) == ["1", "2", "3"]
    assert [result["path"][2] for result in results] == list("abc" * 4)


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"collection_id": 99}, 422, "no collection 99"),
        ({"query": {}}, 422, "query is empty"),
        ({"query": {"text": "  "}}, 422, "query is empty"),
        ({"query": {"image_ids": [9999]}}, 422, "no image 9999"),
        ({"query": {"image_ids": [301]}}, 422, "another collection"),
        ({"query": {"upload_ids": [5]}}, 422, "no upload 5"),
        ({"query": {"text": "a cat"}}, 422, "pixels encoder reads no words"),
        ({"collection_id": 2, "query": {"text": "a cat"}}, 422, "imported vectors"),
        ({"query": {"text": "a" * 1001}}, 413, "limit is 1,000"),
        ({"query": {"image_ids": list(range(1, 102))}}, 413, "limit is 100"),
        ({"learner": "best"}, 422, "auto, paper"),
        ({"selector": "best"}, 422, "auto, apal, top"),
        ({"learner": "paper", "selector": "auto"}, 422, "needs the auto learner"),
        ({"batch_size": 0}, 422, "from 1 to 100"),
        ({"seed": -1}, 422, "seed"),
    ],
)
def test_a_bad_session_names_its_cause_and_is_not_stored(
    api, library, digits, change, status, cause
):
    import_array(library, [[1.0]])
    body = {"collection_id": digits, "query": {"image_ids": [1]}} | change
    assert cause in api.refusal(status, "POST", "/sessions", body)
    assert api.get("/sessions")["total"] == 0


@pytest.mark.parametrize(
    ("label", "times", "status", "cause"),
    [
        ({"image_id": 9999, "relevant": True}, 1, 422, "no image 9999"),
        ({"image_id": 301, "relevant": True}, 1, 422, "another collection"),
        ({"image_id": 1, "relevant": False}, 1, 409, "part of the query"),
        ({"image_id": 3, "relevant": "yes"}, 1, 422, "labels.1.relevant"),
        ({"image_id": 3}, 1, 422, "labels.1.relevant"),
        ({"image_id": 3, "relevant": True}, 10_000, 413, "limit is 10,000"),
    ],
)
def test_one_bad_label_stores_none(api, library, digits, label, times, status, cause):
    import_array(library, [[1.0]])
    session = api.start(digits, 1)
    body = {"labels": [{"image_id": 2, "relevant": True}] + [label] * times}
    assert cause in api.refusal(status, "POST", f"{session}/labels", body)
    assert labels_of(api, session) == []


def test_sessions_are_listed_by_last_use_and_removed(api, digits):
    first, second = api.start(digits, 1), api.start(digits, 2)
    api.label(first, {5: True})
    assert ids(api.items("/sessions")) == [1, 2]
    api("DELETE", second, status=204)
    assert api.start(digits, 3) == "/sessions/3"
