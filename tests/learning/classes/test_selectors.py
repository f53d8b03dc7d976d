import numpy as np
import pytest

from morelike.learning.classes.methods import SELECTORS
from tests.learning.classes.support import Clusters


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("sizes", [[1], [7], [4, 3]])
def test_each_picture_is_asked_about_once_and_a_seed_fixes_the_order(selector, sizes):
    data = Clusters(sizes)
    asked = data.asked(-(-sum(sizes) // 3), size=3, words=data.words, selector=selector)
    assert sorted(asked) == list(range(sum(sizes)))
    assert asked[:3] == data.asked(1, size=3, words=data.words, selector=selector)


def test_the_first_questions_cover_the_classes():
    data = Clusters([40] * 8, spread=0.6)
    assert len(set(data.truth[data.asked(1, size=8)])) == 8


def test_a_rare_class_without_an_answer_is_searched_for():
    data = Clusters([12, 12, 12, *[100] * 6], spread=1.1).naming_only(3)
    for seed in range(3):
        assert set(data.truth[data.asked(5, seed=seed)]) == {0, 1, 2, 3}


def test_chosen_questions_teach_more_than_random_ones():
    data = Clusters([150, 100, 60, 40, 30, 20], spread=1.5)
    chosen, drawn = (
        np.mean([data.accuracy(data.asked(3, selector=name, seed=seed)) for seed in range(3)])
        for name in ("auto", "random")
    )
    assert chosen > drawn + 0.05
