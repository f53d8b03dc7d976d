import numpy as np
import pytest

from morelike.learning.classes import basis
from morelike.learning.classes.labels import Labels
from morelike.learning.classes.one_against_rest import cross_check, learn
from morelike.learning.geometry import space as spaces
from morelike.learning.geometry.subset import SubsetSpace
from tests.learning.classes.support import Clusters


@pytest.fixture(scope="module")
def data():
    return Clusters([60] * 10)


@pytest.mark.parametrize(("size", "spread", "fitted"), [(600, 1, 600), (11_000, 0.7, 10_000)])
def test_wrong_labels_are_the_most_at_odds(size, spread, fitted):
    data = Clusters([size // 10] * 10, spread)
    rows, given, wrong = np.arange(size), data.truth.copy(), np.arange(0, size, 25)
    given[wrong] = (given[wrong] + 3) % 10
    labels = Labels(10, data.words, rows, given)
    found = cross_check(data.space, labels, rows)
    assert len(basis.fitted_answers(labels)) == fitted
    assert set(np.argsort(-found.discord)[: len(wrong) + 4]) >= set(wrong)
    assert (found.likeliest == data.truth).mean() > 0.98


def test_a_new_answer_changes_little_of_the_basis(data):
    before, after = (data.guesses(np.arange(count)).basis.points.unit for count in (550, 551))
    assert len(before) == 400 and len({*map(bytes, after)} - {*map(bytes, before)}) <= 3


def test_the_basis_holds_every_class_however_many_there_are():
    rows = np.arange(1200)
    guesses = learn(Clusters([1200]).space, Labels(1100, None, rows, rows % 1100))
    assert len(guesses.basis) == 1100


def test_guesses_are_the_same_for_some_rows_alone_and_without_the_cache(data, monkeypatch):
    held, labels = np.arange(0, 600, 7), data.labels(np.arange(0, 210, 7), data.words)
    whole, subset = learn(data.space, labels), learn(SubsetSpace(data.space, held), labels)
    assert np.flatnonzero(subset.confidence).tolist() == held.tolist()
    monkeypatch.setattr(spaces, "MOST_ROWS_TO_CACHE_COLUMNS", 0)
    monkeypatch.setattr(spaces, "CHUNK", 64)
    for other in (subset, learn(data.space, labels)):
        assert (other.best == whole.best)[held].all()
        assert other.confidence[held] == pytest.approx(whole.confidence[held], abs=1e-4)
