import numpy as np
import pytest

from morelike.encoders import siglip2
from morelike.kinds.attributes import questions
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.registry import opened
from morelike.library.library import Library
from morelike.teaching.listing import View, listed
from tests.encoders.test_encoders import FLOWER, TEMPLE
from tests.support import (
    class_of,
    digit_of,
    encoded,
    ids,
    import_array,
    index,
    judged,
    need_model,
    put,
)

METHODS = pytest.mark.parametrize("learner", ["auto", "paper"])


def comparisons_of(api, attribute):
    return [
        (c["left_id"], c["right_id"], c["answer"]) for c in api.items(f"{attribute}/comparisons")
    ]


def scores_of(api, attribute):
    return {image["id"]: image["score"] for image in api.items(f"{attribute}/ranking")}


@METHODS
def test_comparisons_put_the_collection_in_order_and_it_moves_less_and_less(api, digits, learner):
    attribute, movements = api.attribute(digits, learner=learner), []
    for _ in range(16):
        assert len(api.answer_pairs(attribute, digit_of)) == 5
        movements.append(api.get(f"{attribute}/settling")["movement"])
    assert api.accuracy(attribute, digit_of) > {"auto": 0.85, "paper": 0.7}[learner]
    assert movements[0] is None and np.mean(movements[-4:]) < np.mean(movements[1:5])


@METHODS
def test_grades_put_the_collection_in_order(api, digits, learner):
    attribute = api.attribute(digits, learner=learner)
    for _ in range(12):
        api.grade(attribute, {i["id"]: digit_of(i) + 1 for i in api.items(f"{attribute}/batch")})
    assert api.get(attribute)["grades"] == 60 and api.accuracy(attribute, digit_of) > 0.75


def test_a_second_answer_in_either_order_replaces_the_first_and_undo_restores_it(api, digits):
    attribute = api.attribute(digits)
    api.compare(attribute, (9, 2, "left"), (3, 4, "skip"))
    api.compare(attribute, (2, 9, "right"))
    assert comparisons_of(api, attribute) == [(9, 2, "left"), (3, 4, "skip")]
    assert scores_of(api, attribute)[9] > scores_of(api, attribute)[2]
    api.compare(attribute, (2, 9, "left"))
    assert comparisons_of(api, attribute) == [(3, 4, "skip"), (2, 9, "left")]
    assert scores_of(api, attribute)[9] < scores_of(api, attribute)[2]
    api.post(f"{attribute}/undo")
    api("DELETE", f"{attribute}/comparisons/4/3", status=204)
    assert comparisons_of(api, attribute) == [(9, 2, "left")]


def test_grades_are_replaced_skipped_and_taken_back(api, digits):
    attribute = api.attribute(digits)
    first = api.items(f"{attribute}/batch")[0]["id"]
    api.grade(attribute, {first: None, 1: 3, 2: 4})
    api.grade(attribute, {1: 7})
    api("DELETE", f"{attribute}/grades/2", status=204)
    assert [(g["image_id"], g["level"]) for g in api.items(f"{attribute}/grades")] == [
        (first, None),
        (1, 7),
    ]
    assert first not in ids(api.items(f"{attribute}/batch"))


def test_annotators_votes_are_averaged(api, digits):
    attribute = api.attribute(digits)
    for annotator, side in (("a", "left"), ("b", "left"), ("c", "right")):
        api.compare(attribute, (1, 200, side), annotator=annotator)
    assert scores_of(api, attribute)[1] > scores_of(api, attribute)[200]
    api.post(f"{attribute}/undo", annotator="a")
    assert scores_of(api, attribute)[1] == pytest.approx(scores_of(api, attribute)[200], abs=1e-5)


@METHODS
def test_questions_and_order_depend_on_the_answers_alone(api, library, digits, learner):
    attribute = api.attribute(digits, learner=learner)
    for _ in range(17):
        api.answer_pairs(attribute, digit_of, first=1)
    pairs = [(pair["left"]["id"], pair["right"]["id"]) for pair in api.items(f"{attribute}/pairs")]
    with opened(Library(library.settings), Attribute, api.get(attribute)["id"]) as afresh:
        assert [(a.id, b.id) for a, b in questions.pairs(afresh.fit)] == pairs
        ranking = listed(afresh.fit, View())
    assert dict(zip(ranking.ids, ranking.scores, strict=True)) == scores_of(api, attribute)


def test_what_degal_sets_aside_is_kept_with_the_answer_that_closes_a_round(api, library, digits):
    attribute = api.attribute(digits, learner="paper")
    images = api.images(digits)
    api.grade(attribute, {i["id"]: 1 + (digit_of(i) > 0) for i in [images[0], *images[40::19]]})

    def now(ask):
        with opened(library, Attribute, api.get(attribute)["id"]) as subject:
            return ask(subject.fit, grades=True)

    for _ in range(4):
        api.grade(attribute, {api.items(f"{attribute}/batch")[0]["id"]: 2})
        assert len(now(questions.round_of).backup) == 0
    set_aside = now(questions.picks).set_aside.tolist()
    api.grade(attribute, {api.items(f"{attribute}/batch")[0]["id"]: 2})
    assert set_aside and now(questions.round_of).backup.tolist() == set_aside
    assert not set(now(questions.picks).rows) & set(set_aside)
    api.post(f"{attribute}/undo")
    assert len(now(questions.round_of).backup) == 0


def test_a_check_is_judged_by_the_order_before_it_learns_from_it(api, digits):
    attribute = api.attribute(digits)
    for _ in range(4):
        api.answer_pairs(attribute, digit_of)
    foreseen = []
    for _ in range(3):
        before = scores_of(api, attribute)
        for a, b, side in (
            judged(p, digit_of) for p in api.answer_pairs(attribute, digit_of, check=True)
        ):
            foreseen += [] if side == "same" else [(before[a] > before[b]) == (side == "left")]
    check = api.get(f"{attribute}/settling")["check"]
    assert (check["asked"], check["foreseen"]) == (len(foreseen), sum(foreseen))
    assert check["low"] < np.mean(foreseen) <= check["high"]


def test_a_slip_is_offered_for_review(api, digits):
    attribute = api.attribute(digits)
    for _ in range(10):
        api.answer_pairs(attribute, digit_of)
    ranking = ids(api.items(f"{attribute}/ranking"))
    api.compare(attribute, (ranking[0], ranking[-1], "right"))
    assert api.items(f"{attribute}/at-odds")[0]["comparison"]["left_id"] == ranking[0]


def test_joint_pairs_teach_each_attribute_and_are_new_to_each(api, digits):
    def roundness(image):
        return int(digit_of(image) in (0, 6, 8, 9))

    scales = {api.attribute(digits): digit_of, api.attribute(digits, learner="paper"): roundness}
    seen = set()
    for _ in range(10):
        pairs = api.items("/attributes/pairs", attribute_id=[1, 2])
        seen |= {frozenset(judged(pair, digit_of)[:2]) for pair in pairs}
        for attribute, level in scales.items():
            api.compare(attribute, *(judged(pair, level) for pair in pairs))
    assert len(seen) == 50 and all(api.accuracy(*scale) > 0.8 for scale in scales.items())
    assert api.items("/attributes/pairs", attribute_id=[1, 2]) != api.items("/attributes/1/pairs")


def test_a_hint_orders_before_any_answer_and_can_be_taken_away(api, library, folder):
    need_model(siglip2.CHECKPOINT)
    put(folder, "a.jpg", encoded(TEMPLE, "JPEG")), put(folder, "b.jpg", encoded(FLOWER, "JPEG"))
    id = index(library, folder, encoder="siglip2").id
    attribute = api.attribute(id, hint={"more": "a flower", "less": "a building"})
    assert ids(api.items(f"{attribute}/ranking")) == [2, 1]
    assert api("PATCH", attribute, {"name": "floral"})["hint"]["more"] == "a flower"
    assert api("PATCH", attribute, {"hint": None})["hint"] is None
    assert ids(api.items(f"{attribute}/ranking")) == [2, 1]  # The name is now the hint.
    api("PATCH", attribute, {"name": "scale 2"})
    assert ids(api.items(f"{attribute}/ranking")) == [1, 2]


@METHODS
@pytest.mark.parametrize("side", ["left", "same", "skip"])
def test_circular_or_empty_answers_give_a_finite_ranking(api, library, learner, side):
    attribute = api.attribute(import_array(library, np.eye(3)), learner=learner)
    api.compare(attribute, (1, 2, side), (2, 3, side), (3, 1, side))
    assert list(scores_of(api, attribute).values()) == pytest.approx([0] * 3, abs=1e-5)
    assert api.items(f"{attribute}/pairs") == []
    assert "Nothing left to ask" in api.client.get(f"{attribute}?show=odds").text


@METHODS
def test_copies_are_never_paired_and_their_comparison_teaches_nothing(
    api, library, folder, learner
):
    for name, seed in (("0/a.png", 0), ("0/b.png", 0), ("1/a.png", 1)):
        put(folder, name, seed)
    attribute = api.attribute(index(library, folder).id, learner=learner)
    (pair,) = api.items(f"{attribute}/pairs")
    assert {class_of(image) for image in pair.values()} == {"0", "1"}
    api.compare(attribute, (1, 2, "left"))
    assert set(scores_of(api, attribute).values()) == {0}


@METHODS
def test_a_collection_of_one_or_none_has_no_pairs(api, library, folder, learner):
    for collection, size in ((import_array(library, [[1.0]]), 1), (index(library, folder).id, 0)):
        attribute = api.attribute(collection, learner=learner)
        assert api.items(f"{attribute}/pairs") == [] and len(scores_of(api, attribute)) == size
        assert "too few different pictures" in api.client.get(attribute).text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"collection_id": 9}, "no collection 9"),
        ({"name": ""}, "1 to 200 characters"),
        ({"session_id": 4}, "Session 4 does not exist"),
        ({"hint": {"more": "a", "less": "b"}}, "reads no words"),
        ({"hint": {"more": "a", "less": ""}}, "different words for its two ends"),
        ({"selector": "apal"}, "auto, degal"),
        ({"learner": "paper", "selector": "auto"}, "needs the auto learner"),
    ],
)
def test_a_bad_attribute_names_its_cause_and_is_not_stored(api, digits, change, cause):
    body = {"collection_id": digits, "name": "large"} | change
    assert cause in api.refusal(422, "POST", "/attributes", body)
    assert api.get("/attributes")["total"] == 0


@pytest.mark.parametrize(
    ("kind", "answer", "cause"),
    [
        ("comparisons", {"left_id": 3, "right_id": 3, "answer": "left"}, "paired with itself"),
        ("comparisons", {"left_id": 3, "right_id": 301, "answer": "left"}, "another collection"),
        ("comparisons", {"left_id": 3, "right_id": 4, "answer": "up"}, "'left', 'right'"),
        ("grades", {"image_id": 3, "level": 0}, "greater than or equal to 1"),
        ("grades", {"image_id": 999, "level": 1}, "no image 999"),
    ],
)
def test_one_bad_answer_stores_none(api, library, digits, kind, answer, cause):
    import_array(library, [[1.0]])
    attribute = api.attribute(digits, learner="paper", batch_size=1)
    good = (
        {"image_id": 1, "level": 1}
        if kind == "grades"
        else {"left_id": 1, "right_id": 2, "answer": "same"}
    )
    assert cause in api.refusal(422, "POST", f"{attribute}/{kind}", {kind: [good, answer]})
    assert api.items(f"{attribute}/{kind}") == []
