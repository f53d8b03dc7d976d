"""The figures of a pairwise study in docs/studies.md, on 40 pictures of `complexity`."""

import pytest

pytestmark = pytest.mark.slow
SERIES = [f"{pairs} pairs, noise {n}" for pairs in ("study", "random") for n in (0.25, 0.5, 1)]
COUNTS = (60, 100, 200, 300, 400)
NOISY_AND_EARLY = ("study pairs, noise 1", 100)


@pytest.fixture
def found(bench):
    return bench("study", "complexity", "--column", "complexity", "--seed", 2027, "--jobs", 1)


@pytest.mark.parametrize("pairs", ["study", "random"])
def test_the_votes_alone_agree_with_choix(found, pairs):
    assert found(f"{pairs} pairs, noise 0.5", "choix", 100) >= 0.99


@pytest.mark.parametrize("score", ["learned", "votes"])
@pytest.mark.parametrize("series", SERIES)
def test_the_intervals_hold_the_truth(found, series, score):
    for count in COUNTS:
        floor = 0.82 if (series, count) == NOISY_AND_EARLY else 0.85
        assert floor <= found(series, f"{score} held", count) <= 0.96, count


@pytest.mark.parametrize(("score", "goal"), [("learned", 0.92), ("votes", 0.89)])
def test_a_hundred_comparisons_find_the_order(found, score, goal):
    reached = found("study pairs, noise 0.5", score, 100)
    assert reached >= goal and reached > found("random pairs, noise 0.5", score, 100)


def test_a_judge_who_answers_at_random_comes_last(found):
    assert found("study pairs, one judge at random", "found", 300) >= 0.9


@pytest.mark.parametrize("series", SERIES)
def test_the_estimate_of_the_answers_is_about_right(found, series):
    for count in COUNTS[1:]:
        most = 1.6 if (series, count) == NOISY_AND_EARLY else 1.33
        assert 0.67 < found(series, "planned", count) < most, count
