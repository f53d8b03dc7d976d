import numpy as np
import pytest

from tests.goals import missed
from tests.learning.classes.support import Clusters


@pytest.mark.parametrize(
    ("spread", "least_sure"),
    [
        (1, 0.8),
        (2, 0.2),
        pytest.param(3.5, 0, marks=missed("calibration when most guesses are wrong")),
    ],
)
def test_confidence_is_the_chance_of_being_right(spread, least_sure):
    data = Clusters([100] * 6, spread)
    asked = data.asked(5, size=10)
    guesses = data.guesses(asked)
    confidence = np.delete(guesses.confidence, asked)
    right = np.delete(guesses.best == data.truth, asked)
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.1)
    assert np.mean(confidence >= 0.9) > least_sure and right[confidence >= 0.9].mean() >= 0.88


def test_answers_of_one_class_alone_make_nothing_sure():
    data = Clusters([60] * 3)
    assert data.guesses(np.flatnonzero(data.truth == 0)[:40]).confidence.max() < 0.5


def test_names_that_say_nothing_give_no_confidence():
    data = Clusters([60] * 4)
    true, alike = (data.guesses(words=w).confidence for w in (data.words, data.words[[0] * 4]))
    assert true.mean() > 0.8 and alike.max() < 0.3
