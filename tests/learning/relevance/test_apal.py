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
KERNEL = np.exp(-DISTANCES / B)
DENSITY = KERNEL.sum(axis=1) / KERNEL.sum(axis=1).max()
WANTED = CLASSES == 0


def plain_scores(rows):
    machine = SVC(C=100, kernel="precomputed").fit(KERNEL[np.ix_(rows, rows)], WANTED[rows])
    return machine.decision_function(KERNEL[:, rows])


def plain_step(p, f, k, y):
    alpha = B * 0.9 ** abs(y - int(f[k] > 0)) / DENSITY[k]
    return p + (y - p[k]) * np.exp(-DISTANCES[k] / alpha)


def select(answered, batch_size):
    feedback = feedback_of(SPACE, [0], answered, WANTED[answered])
    candidates = np.setdiff1d(np.arange(1, len(VECTORS)), answered)
    return apal.select(Round(SPACE, feedback, svm.learn, candidates, batch_size, 0)).tolist()


def most_uncertain(p, taken):
    return next(k for k in np.argsort(abs(p - 0.5)).tolist() if k not in [0, *taken])


def test_scores_are_those_of_an_svm_with_the_mean_squared_distance_as_width():
    rows = np.arange(1, 20)
    model = svm.learn(SPACE, feedback_of(SPACE, [0], rows, WANTED[rows]))
    assert model.scores == pytest.approx(plain_scores(np.arange(20)), abs=2e-3)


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


@pytest.mark.parametrize("answer", [0, 1])
@pytest.mark.parametrize("predicted", [False, True])
def test_a_surprise_travels_less_far(answer, predicted):
    p = np.full(len(VECTORS), 0.4)
    expected = plain_step(p, np.full(len(p), 1 if predicted else -1), 5, answer)
    assert apal.propagate(SPACE, p, 5, answer, predicted) == pytest.approx(expected, abs=1e-5)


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
