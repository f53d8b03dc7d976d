"""No likeness to the query puts a picture that breaks a constraint before one that meets them."""

import re

import numpy as np
import pytest

from morelike.learning.relevance import svm
from morelike.learning.relevance.constraints import (
    combined,
    log_chance_of_meeting,
    log_chance_of_relevance,
)
from tests.kinds.sessions import test_constraints
from tests.kinds.sessions.test_constraints import constrain, top
from tests.learning.support import blobs, feedback_of, space_of
from tests.support import ids, import_array

plane = test_constraints.plane


@pytest.mark.parametrize("learner", ["auto", "paper"])
def test_every_top_result_meets_both_constraints(api, plane, learner):
    session = api.start(1, 1, learner=learner)
    constrain(api, session, 1, "less"), constrain(api, session, 2, "more")
    assert (np.sign(plane(top(api, session))) == [-1, 1]).all()


def test_every_top_result_meets_a_constraint_whose_attribute_is_taught_later(api, plane):
    session, attribute = api.start(1, 1), api.attribute(1, learner="paper")
    constrain(api, session, 3, "more")
    api.grade(attribute, {i["id"]: round(100 - 10 * plane([i])[0, 0]) for i in api.images(1)[:30]})
    assert (plane(top(api, session))[:, 0] < 0).all()


@pytest.mark.parametrize("selector", ["auto", "top"])
@pytest.mark.parametrize("batches", [0, 3])
def test_results_and_questions_follow_the_scales_own_order(api, library, selector, batches):
    vectors, classes = blobs()
    collection = import_array(library, vectors)
    scale, session = api.attribute(collection), api.start(collection, 1, selector=selector)
    api.grade(
        scale,
        {row + 1: round(100 - vectors[row, 0] / 10 + vectors[row, 1] / 10) for row in range(40)},
    )
    for _ in range(batches):
        api.answer_batch(session, lambda image: bool(classes[image["id"] - 1] == 0))
    constrain(api, session, 1, "more")
    scores = {image["id"]: image["score"] for image in api.items(f"{scale}/ranking")}
    results = ids(api.items(f"{session}/results", hide_answered=True))
    meets = [scores[id] >= scores[1] for id in results]
    assert 12 < sum(meets) < len(meets) and meets == sorted(meets, reverse=True)
    assert all(scores[id] > scores[1] for id in ids(api.items(f"{session}/batch")))


def test_the_steep_scores_of_words_do_not_outweigh_a_constraint():
    vectors, _ = blobs()
    space, quality = space_of(vectors), vectors[:, 0].astype(float)
    scores = svm.learn(space, feedback_of(space, [], words=np.eye(12, dtype=np.float32)[0])).scores
    less = combined([log_chance_of_meeting(quality, space.live, 0, "less")])
    assert quality[np.argmax(log_chance_of_relevance(scores) + less)] <= quality[0]


def test_narrowly_missing_two_constraints_is_better_than_breaking_one_badly():
    narrowly, badly = combined([np.log([0.4, 0.01]), np.log([0.4, 1])])
    assert narrowly > badly


def test_the_menu_of_scales_follows_each_change(api, digits):
    search, first, second = api.start(digits, 1), *(api.attribute(digits, name="a") for _ in "12")

    def offered():
        return re.findall(r">Most (.*) first<", api.client.get(search).text)[:2]

    assert offered() == ["a", "a (2)"]
    api("PATCH", second, {"name": "b"})
    assert offered() == ["a", "b"]
    api("DELETE", first)
    assert offered()[0] == "b"
