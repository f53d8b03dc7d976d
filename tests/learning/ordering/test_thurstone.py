import numpy as np
import pytest
from scipy.stats import truncnorm

from morelike.learning.ordering import graph_ranker, thurstone
from tests.learning.ordering.support import CLASSES, SPACE, judgements_of


def random_pairs(number):
    pairs = np.random.default_rng(0).integers(len(CLASSES), size=(number, 2))
    return [(a, b) for a, b in pairs if a != b]


def test_it_equals_moment_matching_on_the_full_covariance():
    pairs, rows = [(0, 1), (1, 2), (3, 2), (0, 3), (4, 0)], np.arange(6)
    judgements = judgements_of(pairs, levels=np.array([3, 2, 1, 2, 3]))
    fitted = thurstone.learn(SPACE, judgements)
    features = fitted.features(SPACE.rows(rows)).astype(float)
    mean, covariance = np.zeros(6), features @ features.T + 0.1 * np.eye(6)
    for (a, b), sign in zip(pairs, judgements.values, strict=True):
        link, gap = covariance[a] - covariance[b], mean[a] - mean[b]
        variance = link[a] - link[b] + graph_ranker.NOISE
        seen, spread = 0, 0  # Of the difference that the judge saw, given the answer.
        if sign:
            deviation = variance**0.5
            size = truncnorm(-sign * gap / deviation, np.inf, sign * gap, deviation)
            seen, spread = sign * size.mean(), size.var()
        mean += link * (seen - gap) / variance
        covariance -= np.outer(link, link) * (variance - spread) / variance**2
    assert fitted.scores[rows] == pytest.approx(mean, abs=1e-4)
    assert fitted.covariance(SPACE, rows) == pytest.approx(covariance, abs=1e-4)


@pytest.mark.parametrize(
    ("pairs", "graded"), [(random_pairs(700), ()), ((), range(0, len(CLASSES), 5))]
)
def test_grades_and_old_comparisons_still_teach(pairs, graded):
    judgements = judgements_of(pairs, graded)
    judgements.values[100:] = 0  # The latest say "the same", so only the others give an order.
    judgements.shares[100:] = 1e-6
    fitted = thurstone.learn(SPACE, judgements)
    assert len(fitted.compared) < 500
    assert np.corrcoef(fitted.scores, CLASSES)[0, 1] > 0.7
