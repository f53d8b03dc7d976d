from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from morelike.learning.geometry import preparation, regression
from morelike.learning.relevance import expected_errors, gaussian_process
from tests.learning.support import blobs, feedback_of, space_of, squared_distances


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def plain_features(vectors):
    x = unit(vectors - vectors.mean(axis=0, dtype=float))
    w = np.zeros((len(x), len(x)))
    np.put_along_axis(w, np.argsort(-x @ x.T, axis=1)[:, 1:11], 1, axis=1)
    a = 0.8 * w * w.T + 0.1 * (w + w.T)
    a /= np.sqrt(np.outer(a.sum(axis=1), a.sum(axis=1)))
    z = x
    for _ in range(15):
        z = 0.1 * x + 0.9 * a @ z
    return np.hstack([0.8 * x, 0.6 * unit(z)])


def test_scores_and_variances_are_those_of_the_gaussian_process():
    vectors, classes = blobs()
    distances = squared_distances(plain_features(vectors))
    kernel, rows = np.exp(-distances / distances.mean()), np.arange(15)
    inverse = np.linalg.inv(kernel[np.ix_(rows, rows)] + regression.RIDGE * np.eye(15))
    space = space_of(vectors)
    model = gaussian_process.learn(space, feedback_of(space, [0], rows[1:], classes[1:15] == 0))
    votes = np.where(classes[rows] == 0, 1, -1)
    assert model.scores == pytest.approx(-1.9 + kernel[:, rows] @ inverse @ (votes + 2), abs=1e-3)
    variances = 1 - np.diag(kernel[:, rows] @ inverse @ kernel[rows])
    explained = model.explained(space, space.live)
    assert 1 - np.square(explained).sum(axis=0) == pytest.approx(variances, abs=1e-3)


def test_thousands_of_answers_all_count_through_a_bounded_basis():
    vectors, classes = blobs(2500)
    space, rows = space_of(vectors), np.arange(1, 2000)
    model = gaussian_process.learn(space, feedback_of(space, [0], rows, classes[rows] == 0))
    assert len(model.basis) <= 400
    assert np.mean((model.scores[2000:] > 0) == (classes[2000:] == 0)) > 0.93


def test_an_outside_copy_of_a_row_is_placed_on_that_row():
    vectors, _ = blobs()
    space = space_of(vectors)
    placed, row = space.place(vectors[[9]]), space.rows(np.array([9]))
    assert placed.points.smooth == pytest.approx(row.points.smooth, abs=1e-6)


def test_rows_newer_than_the_generation_are_searched_by_their_plain_vectors():
    vectors, classes = blobs()
    space = space_of(vectors, prepared=200)
    rows = np.array([230, 3, 201, 5])
    expected = unit(vectors[rows] - vectors[:200].mean(axis=0))
    assert space.rows(rows).points.unit == pytest.approx(expected, abs=1e-5)
    scores = gaussian_process.learn(space, feedback_of(space, [0, 4, 8])).scores
    assert np.mean(classes[200:][np.argsort(-scores[200:])[:8]] == 0) > 0.8


def test_approximate_neighbours_give_nearly_the_same_graph(monkeypatch):
    vectors, _ = blobs(6000)
    exact = preparation.prepare(vectors, np.arange(6000)).points.smooth
    monkeypatch.setattr(preparation, "EXACT_NEIGHBOURS_UP_TO", 1000)
    monkeypatch.setattr(preparation, "SAMPLE", 500)
    found = preparation.prepare(vectors, np.arange(6000))
    assert (exact * found.points.smooth[found.places]).sum(axis=1).mean() > 0.99


def test_a_basis_that_leaves_few_examples_out_gives_nearly_the_exact_process(monkeypatch):
    vectors, classes = blobs(600)
    space, rows = space_of(vectors), np.arange(1, 405)
    feedback = replace(
        feedback_of(space, [0], rows, classes[rows] == 0), query_vectors=vectors[[500]]
    )
    through_basis = gaussian_process.learn(space, feedback)
    monkeypatch.setattr(regression, "LARGEST_BASIS", 1000)
    exact = gaussian_process.learn(space, feedback)
    assert len(through_basis.basis) < len(exact.basis)
    assert abs(through_basis.scores - exact.scores).mean() < 0.01
    explained = [
        np.square(m.explained(space, space.live)).sum(axis=0) for m in (through_basis, exact)
    ]
    assert abs(explained[0] - explained[1]).mean() < 0.01


def test_a_sample_gives_nearly_the_errors_that_all_rows_give():
    """With 100 examples, 1,000 rows are judged in full and the others by a sample."""
    vectors, classes = blobs(6000)
    space, rows = space_of(vectors), np.arange(1, 100)
    model = gaussian_process.learn(space, feedback_of(space, [0], rows, classes[rows] == 0))
    variances = 1 - np.square(model.explained(space, space.live)).sum(axis=0)
    wrong = norm.cdf(-abs(model.scores) / np.sqrt(variances + regression.RIDGE) / 0.3).sum()
    found = expected_errors.expected_errors(space, model, space.live, np.ones(6000))
    assert found == pytest.approx(wrong + 0.16 * np.sqrt(6000), rel=0.02)
