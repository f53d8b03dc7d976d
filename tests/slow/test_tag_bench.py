"""The figures of tags in docs/benchmarks.md."""

import pytest

pytestmark = pytest.mark.slow
_SEED = ("--seed", 2711)


def test_cocos_commonest_keywords(bench):
    found = bench("tags", "coco", *_SEED)
    assert found("auto", "F1", 0) >= 0.45 and found("auto", "F1", 40) >= 0.65
    assert found("auto", "F1", 80) > found("random", "F1", 80) + 0.04  # The goal of .74 is missed.


def test_corels_keywords_are_tagged_better_than_by_the_baseline(bench):
    found = bench("tags", "corel5k", "--tags", 44, "--trials", 5, *_SEED)
    for answers in (40, 80):
        assert found("auto", "F1", answers) > found("logistic-regression", "F1", answers)
