import numpy as np
import pytest

from tests.learning.classes.support import Clusters


@pytest.fixture(scope="module")
def data():
    return Clusters([50] * 6, spread=2)


def test_names_sort_classes_of_very_different_sizes_before_any_answer():
    data = Clusters([270, 20, 10], spread=1.5)
    assert data.accuracy(words=data.words) > 0.95


def test_true_names_help(data):
    named, unnamed = (data.accuracy(data.asked(2, words=w), w) for w in (data.words, None))
    assert named > unnamed + 0.05


def test_wrong_names_change_no_question_and_soon_no_guess(data):
    asked = data.asked(4)
    for words in (np.roll(data.words, 1, axis=0), 0 * data.words):
        assert data.asked(4, words=words) == asked
        assert data.accuracy(asked, words) >= data.accuracy(asked) - 0.005


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("is_named", [False, True])
def test_none_of_these_is_guessed_only_once_it_has_been_answered(count, is_named):
    data = Clusters([40] * 6).naming_only(count)
    words, named = data.words if is_named else None, np.flatnonzero(data.truth < count)
    for rows in ([], named[:1], named[:20]):
        assert count not in data.guesses(rows, words).best
    assert data.accuracy(data.asked(2, words=words), words) > 0.95


def test_a_class_without_an_answer_is_guessed_only_by_its_name(data):
    others = np.flatnonzero(data.truth > 0)[:25]
    assert 0 not in data.guesses(others).best
    assert np.mean(data.guesses(others, data.words).best[data.truth == 0] == 0) > 0.5
