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


@pytest.mark.parametrize("most_fitted", [600, 150])
def test_wrong_labels_are_the_most_at_odds(data, monkeypatch, most_fitted):
    monkeypatch.setattr(basis, "_LATEST", 50)
    monkeypatch.setattr(basis, "_EARLIER", most_fitted - 50)
    rows, given, wrong = np.arange(600), data.truth.copy(), np.arange(0, 600, 25)
    given[wrong] = (given[wrong] + 3) % 10
    labels = Labels(10, data.words, rows, given)
    found = cross_check(data.space, labels, np.arange(len(labels.rows)))
    assert len(basis.fitted_answers(labels)) == most_fitted
    assert set(np.argsort(-found.discord)[: len(wrong) + 4]) >= set(wrong)
    assert (found.likeliest == data.truth).mean() > 0.98


def test_a_new_answer_changes_little_of_the_basis(data):
    before, after = (data.guesses(np.arange(count)).basis.points.unit for count in (550, 551))
    assert len(before) == 400 and len({*map(bytes, after)} - {*map(bytes, before)}) <= 3


def test_the_basis_holds_every_class_however_many_there_are(data, monkeypatch):
    monkeypatch.setattr(basis, "_MOST_KERNEL_VALUES", 0)  # As in a very large collection.
    rows = np.arange(600)
    guesses = learn(data.space, Labels(500, None, rows, rows % 500))
    assert len(guesses.basis) == 500


def test_guesses_are_the_same_for_some_rows_alone_and_without_the_cache(data, monkeypatch):
    held, labels = np.arange(0, 600, 7), data.labels(np.arange(0, 210, 7), data.words)
    whole, subset = learn(data.space, labels), learn(SubsetSpace(data.space, held), labels)
    assert np.flatnonzero(subset.confidence).tolist() == held.tolist()
    monkeypatch.setattr(spaces, "_MOST_ROWS_TO_CACHE_COLUMNS", 0)
    monkeypatch.setattr(spaces, "CHUNK", 64)
    for other in (subset, learn(data.space, labels)):
        assert (other.best == whole.best)[held].all()
        assert other.confidence[held] == pytest.approx(whole.confidence[held], abs=1e-4)
