"""Constraints are soft. test_constraints.py bounds how far a top result may lie on the wrong side.

The goal is that none lies there at all.
"""

import numpy as np
import pytest

from tests.goals import missed
from tests.kinds.sessions import test_constraints
from tests.kinds.sessions.test_constraints import constrain, top

plane = test_constraints.plane
GOAL = missed("each of the first 12 results is on the right side of every constraint")


@pytest.mark.parametrize("learner", [pytest.param("auto", marks=GOAL), "paper"])
def test_every_top_result_meets_both_constraints(api, plane, learner):
    session = api.start(1, 1, learner=learner)
    constrain(api, session, 1, "less"), constrain(api, session, 2, "more")
    assert (np.sign(plane(top(api, session))) == [-1, 1]).all()


@GOAL
def test_every_top_result_meets_a_constraint_whose_attribute_is_taught_later(api, plane):
    session, attribute = api.start(1, 1), api.attribute(1, learner="paper")
    constrain(api, session, 3, "more")
    api.grade(attribute, {i["id"]: round(100 - 10 * plane([i])[0, 0]) for i in api.images(1)[:30]})
    assert (plane(top(api, session))[:, 0] < 0).all()
