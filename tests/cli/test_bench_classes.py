import numpy as np
import pytest

from morelike.bench.classes.sorting import words_from_keywords
from morelike.bench.classes.user import ClassUser, PeerUser
from morelike.bench.loop import Pace, simulate
from tests.support import class_of


def test_the_simulated_users_measure_the_share_in_the_right_class(api, library, digits):
    truth = {image["id"]: class_of(image) for image in api.images(digits)}
    settings, pace = {"classes": [{"name": n} for n in "0123456789"]}, Pace([0, 15, 30], 15)
    ours = simulate(ClassUser(pace, 0, truth, settings), library, digits)
    baseline = simulate(PeerUser(pace, 0, truth, settings, None), library, digits)
    assert ours["accuracy"][0] == baseline["accuracy"][0] == pytest.approx(0.1, abs=0.02)
    assert ours["accuracy"][-1] > baseline["accuracy"][-1] > 0.5
    assert ours["sure"][-1] >= ours["sure and right"][-1] > 0.3


def test_a_class_is_named_by_the_keywords_that_are_most_its_own():
    classes = {"1": np.arange(4), "2": np.arange(4, 20), "3": np.array([20])}
    keywords = {"sky": np.arange(20), "cat": np.arange(4), "fur": np.arange(2)}
    assert words_from_keywords(classes, keywords) == ["cat, fur", "sky", ""]
