import numpy as np
import pytest

from tests.learning.classes.support import Clusters


def guessed(spread, seed=0):
    """After 50 answers: each other picture's confidence, and whether its guess is right."""
    data = Clusters([100] * 6, spread, seed)
    asked = data.asked(5, size=10)
    guesses = data.guesses(asked)
    return np.delete(guesses.confidence, asked), np.delete(guesses.best == data.truth, asked)


@pytest.mark.parametrize(("spread", "least_sure"), [(1, 0.8), (2, 0.2)])
def test_confidence_is_the_chance_of_being_right(spread, least_sure):
    confidence, right = guessed(spread)
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.1)
    assert np.mean(confidence >= 0.9) > least_sure and right[confidence >= 0.9].mean() >= 0.88


@pytest.mark.parametrize("spread", [3.5, 6, 50])
def test_confidence_is_low_when_most_guesses_are_wrong(spread):
    """Fifty answers leave each run's mean uncertain by about 0.08, so ten runs are pooled."""
    confidence, right = map(np.hstack, zip(*(guessed(spread, s) for s in range(10)), strict=True))
    assert right.mean() < 0.5 and confidence.mean() == pytest.approx(right.mean(), abs=0.05)
    assert np.mean((confidence >= 0.9) & ~right) < 0.003


def test_answers_of_one_class_alone_make_nothing_sure():
    data = Clusters([60] * 3)
    assert data.guesses(np.flatnonzero(data.truth == 0)[:40]).confidence.max() < 0.5


def test_names_that_say_nothing_give_no_confidence():
    data = Clusters([60] * 4)
    true, alike = (data.guesses(words=w).confidence for w in (data.words, data.words[[0] * 4]))
    assert true.mean() > 0.8 and alike.max() < 0.3
