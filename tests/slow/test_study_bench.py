"""The goals of a pairwise study, on 40 pictures of `complexity`. No tuning saw these seeds."""

import pytest

pytestmark = pytest.mark.slow
NOISES, COUNTS = ("0.25", "0.5", "1"), (60, 100, 200, 300, 400)


@pytest.fixture
def found(bench):
    return bench("study", "complexity", "--column", "complexity", "--seed", 2027, "--jobs", 1)


@pytest.mark.parametrize("pairs", ["study", "random"])
def test_the_votes_alone_agree_with_choix(found, pairs):
    assert found(f"{pairs} pairs, noise 0.5", "choix", 100) >= 0.99


@pytest.mark.parametrize("score", ["learned", "votes"])
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("pairs", ["study", "random"])
def test_the_intervals_hold_the_truth(found, pairs, noise, score):
    held = [found(f"{pairs} pairs, noise {noise}", f"{score} held", count) for count in COUNTS]
    assert min(held) >= 0.85 and max(held) <= 0.96


@pytest.mark.parametrize(("score", "goal"), [("learned", 0.92), ("votes", 0.89)])
def test_a_hundred_comparisons_find_the_order(found, score, goal):
    reached = found("study pairs, noise 0.5", score, 100)
    assert reached >= goal and reached > found("random pairs, noise 0.5", score, 100)


def test_a_judge_who_answers_at_random_comes_last(found):
    assert found("study pairs, one judge at random", "found", 300) >= 0.9


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("pairs", ["study", "random"])
def test_the_estimate_of_the_answers_is_within_a_third(found, pairs, noise):
    for count in COUNTS[1:]:
        assert 0.67 < found(f"{pairs} pairs, noise {noise}", "planned", count) < 1.33
