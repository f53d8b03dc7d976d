"""Marks for the tests of goals that are not met yet."""

import pytest


def missed(goal):
    """Expect an assertion to fail. Once the goal is met, the test fails until its mark is gone."""
    return pytest.mark.xfail(reason=f"Missed goal: {goal}", strict=True, raises=AssertionError)


def cases(names, missed_on, goal):
    """A parameter for each of `names`. Those in `missed_on` are expected to miss the goal."""
    return [pytest.param(name, marks=[missed(goal)] * (name in missed_on)) for name in names]
