import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from morelike.bench.loop import Pace, simulate
from morelike.bench.tags.user import BaselineUser, TagUser
from morelike.learning.tags import chances, logistic
from tests.support import digit_of, ids


def test_each_regression_is_scikit_learns_on_its_own_answers():
    random = np.random.default_rng(0)
    own, shared = random.normal(size=(3, 300)), 3 * random.normal(size=(6, 300))
    votes = np.sign(own + shared[:3] + random.normal(size=own.shape))
    votes[1, 8:] = 0
    design = logistic.Design(own.astype(np.float32), shared.astype(np.float32))
    for weights, feature, said in zip(
        logistic.fit(design, 0 * own, votes), own, votes, strict=True
    ):
        features = np.vstack([feature, shared]).T[said != 0]
        theirs = LogisticRegression(fit_intercept=False, tol=1e-8).fit(features, said[said != 0])
        assert weights == pytest.approx(theirs.coef_[0], abs=0.03)


def test_the_threshold_gives_the_highest_expected_f1():
    some = np.sort(np.random.default_rng(0).beta(0.3, 1, 2000))[::-1].astype(np.float32)
    expected = 2 * some.cumsum() / (np.arange(1, 2001) + some.sum())
    assert chances.best_threshold(some, some.sum()) == pytest.approx(expected.max() / 2, abs=0.003)


def test_without_words_it_learns_faster_than_the_baseline(api, library, digits, monkeypatch):
    monkeypatch.setattr(chances, "LARGEST_BASIS", 30)  # So that the last fit goes through a basis.
    images, sets = api.images(digits), [(0, 6, 8, 9), (1, 4, 7), (3,), (2, 3, 5)]
    truth = np.array([[digit_of(image) in each for image in images] for each in sets])
    own = (
        Pace([20, 40], 10),
        0,
        np.array(ids(images)),
        truth,
        {"tags": [{"name": n} for n in "abcd"]},
    )
    ours, baseline = (
        simulate(user(*own), library, digits)["F1"] for user in (TagUser, BaselineUser)
    )
    assert ours[0] > baseline[0] and ours[1] > max(baseline[1], 0.85)
