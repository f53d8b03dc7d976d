"""The goals of a pairwise study, on 40 pictures of `complexity`. No tuning saw these seeds."""

import pytest

from tests.goals import cases

pytestmark = pytest.mark.slow
SERIES = [f"{pairs} pairs, noise {n}" for pairs in ("study", "random") for n in (0.25, 0.5, 1)]
NOISIEST_STUDY, COUNTS = "study pairs, noise 1", (60, 100, 200, 300, 400)


@pytest.fixture
def found(bench):
    return bench("study", "complexity", "--column", "complexity", "--seed", 2027, "--jobs", 1)


@pytest.mark.parametrize("pairs", ["study", "random"])
def test_the_votes_alone_agree_with_choix(found, pairs):
    assert found(f"{pairs} pairs, noise 0.5", "choix", 100) >= 0.99


@pytest.mark.parametrize("score", ["learned", "votes"])
@pytest.mark.parametrize("series", SERIES)
def test_the_intervals_hold_the_truth_before_and_after_a_hundred(found, series, score):
    held = [found(series, f"{score} held", count) for count in COUNTS if count != 100]
    assert min(held) >= 0.85 and max(held) <= 0.96


@pytest.mark.parametrize("score", ["learned", "votes"])
@pytest.mark.parametrize("series", cases(SERIES, [NOISIEST_STUDY], "85% held at a hundred"))
def test_the_intervals_hold_the_truth_at_a_hundred(found, series, score):
    assert 0.85 <= found(series, f"{score} held", 100) <= 0.96


@pytest.mark.parametrize(("score", "goal"), [("learned", 0.92), ("votes", 0.89)])
def test_a_hundred_comparisons_find_the_order(found, score, goal):
    reached = found("study pairs, noise 0.5", score, 100)
    assert reached >= goal and reached > found("random pairs, noise 0.5", score, 100)


def test_a_judge_who_answers_at_random_comes_last(found):
    assert found("study pairs, one judge at random", "found", 300) >= 0.9


@pytest.mark.parametrize("series", cases(SERIES, [NOISIEST_STUDY], "a plan within a third"))
def test_the_estimate_of_the_answers_is_within_a_third(found, series):
    for count in COUNTS[1:]:
        assert 0.67 < found(series, "planned", count) < 1.33
