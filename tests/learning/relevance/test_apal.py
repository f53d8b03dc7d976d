"""The paper learner and APAL, against the formulas written out plainly."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.svm import SVC

from morelike.learning.relevance import svm
from morelike.learning.relevance.feedback import Round
from morelike.learning.relevance.selectors import apal
from tests.learning.support import blobs, feedback_of, space_of, squared_distances

VECTORS, CLASSES = blobs()
SPACE = space_of(VECTORS)
DISTANCES = squared_distances(VECTORS)
B = DISTANCES.mean()
WANTED = CLASSES == 0


def plain_scores(rows, width=1):
    kernel = np.exp(-DISTANCES / (width * B))
    machine = SVC(C=100, kernel="precomputed").fit(kernel[np.ix_(rows, rows)], WANTED[rows])
    return machine.decision_function(kernel[:, rows])


def plain_step(p, f, k, y, width=1):
    sums = np.exp(-DISTANCES / (width * B)).sum(axis=1)
    alpha = B * 0.9 ** abs(y - int(f[k] > 0)) / (sums[k] / sums.max())
    return p + (y - p[k]) * np.exp(-DISTANCES[k] / alpha)


def select(answered, batch_size):
    feedback = feedback_of(SPACE, [0], answered, WANTED[answered])
    candidates = np.setdiff1d(np.arange(1, len(VECTORS)), answered)
    return apal.select(Round(SPACE, feedback, svm.learn, candidates, batch_size, 0)).tolist()


def most_uncertain(p, taken):
    return next(k for k in np.argsort(abs(p - 0.5)).tolist() if k not in [0, *taken])


@pytest.mark.parametrize(("learn", "width"), [(svm.learn, 1), (svm.Svm(0.25), 0.25)])
def test_scores_are_those_of_an_svm_whose_width_counts_mean_squared_distances(learn, width):
    rows = np.arange(1, 20)
    model = learn(SPACE, feedback_of(SPACE, [0], rows, WANTED[rows]))
    assert model.scores == pytest.approx(plain_scores(np.arange(20), width), abs=2e-3)


def test_cross_validation_narrows_the_kernel_only_for_classes_that_need_it():
    places = np.random.default_rng(0).uniform(-1, 1, (300, 2)).astype(np.float32)
    points = space_of(places).rows(np.arange(300)).points
    squares = np.floor(2 * places).sum(axis=1) % 2  # A chessboard.
    assert svm.cross_validated(points, squares).width < 0.5
    apart = space_of(places + 5 * np.sign(places[:, :1])).rows(np.arange(300)).points
    assert svm.cross_validated(apart, places[:, 0] > 0) == svm.learn


def test_with_one_class_scores_are_minus_the_mean_squared_distance():
    model = svm.learn(SPACE, feedback_of(SPACE, [0], [4], [True]))
    assert model.scores == pytest.approx(-DISTANCES[[0, 4]].mean(axis=0) / B, abs=1e-5)
    assert not model.has_boundary


def test_with_no_relevant_picture_the_words_decide():
    words = VECTORS[7] / np.linalg.norm(VECTORS[7])
    model = svm.learn(SPACE, feedback_of(SPACE, [], [1], [False], words))
    assert np.corrcoef(model.scores, VECTORS @ words)[0, 1] == pytest.approx(1)


def test_the_first_batch_is_the_nearest_neighbours():
    assert select([], 10) == np.argsort(DISTANCES[0])[1:11].tolist()


@pytest.mark.parametrize("width", [1, 0.25, 4])
@pytest.mark.parametrize("answer", [0, 1])
@pytest.mark.parametrize("predicted", [False, True])
def test_a_surprise_travels_less_far(answer, predicted, width):
    p = np.full(len(VECTORS), 0.4)
    expected = plain_step(p, np.full(len(p), 1 if predicted else -1), 5, answer, width)
    round = Round(SPACE, feedback_of(SPACE, [0], [], []), svm.Svm(width), np.arange(9), 1, 0)
    assert apal.propagate(round, p, 5, answer, predicted) == pytest.approx(expected, abs=1e-5)


def test_answering_one_at_a_time_follows_the_paper_and_trains_once_a_batch():
    answered = list(range(1, 7))
    for _ in range(3):
        f = plain_scores([0, *answered])
        p = expit(f)
        for _ in range(6):
            k = most_uncertain(p, answered)
            assert select(answered, 6)[0] == k
            answered.append(k)
            p = plain_step(p, f, k, int(WANTED[k]))


def test_in_a_whole_batch_the_prediction_stands_in_for_each_answer():
    answered, batch = list(range(1, 7)), []
    f = plain_scores([0, *answered])
    p = expit(f)
    for _ in range(6):
        batch.append(most_uncertain(p, answered + batch))
        p = plain_step(p, f, batch[-1], int(f[batch[-1]] > 0))
    assert select(answered, 6) == batch
    assert set(batch) != set(np.argsort(abs(f))[:6]), "propagation made no difference"
