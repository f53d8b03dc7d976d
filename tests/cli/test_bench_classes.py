import numpy as np
import pytest

from morelike.bench.classes import words_from_keywords
from morelike.bench.searcher import Habits
from morelike.bench.sorter import PeerSorter, Sorter
from tests.support import class_of


def test_the_simulated_users_measure_the_share_in_the_right_class(api, library, digits):
    truth = {image["id"]: class_of(image) for image in api.images(digits)}
    settings, habits = {"classes": [{"name": n} for n in "0123456789"]}, Habits(30, 15, every=15)
    ours = Sorter(digits, truth, settings, habits, seed=0).run(library)
    baseline = PeerSorter(digits, truth, None, habits, seed=0).run(library)
    assert ours["accuracy"][0] == baseline["accuracy"][0] == pytest.approx(0.1, abs=0.02)
    assert ours["accuracy"][-1] > baseline["accuracy"][-1] > 0.5
    assert ours["sure"][-1] >= ours["sure and right"][-1] > 0.3


def test_a_class_is_named_by_the_keywords_that_are_most_its_own():
    classes = {"1": np.arange(4), "2": np.arange(4, 20), "3": np.array([20])}
    keywords = {"sky": np.arange(20), "cat": np.arange(4), "fur": np.arange(2)}
    assert words_from_keywords(classes, keywords) == ["cat, fur", "sky", ""]
