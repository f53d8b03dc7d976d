"""scikit-activeml's uncertainty sampling with logistic regression, as a selector of one's own."""

import warnings

import numpy as np
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.linear_model import LogisticRegression

from morelike.bench.situation import Situation


def select(situation: Situation) -> np.ndarray:
    seed = int(situation.random.integers(2**31))
    model = LogisticRegression(C=100, class_weight="balanced")
    with warnings.catch_warnings(action="ignore"):  # It warns while all the answers are alike.
        picks = UncertaintySampling(method="margin_sampling", random_state=seed).query(
            situation.vectors[situation.answered],
            (situation.answers > 0).astype(float),
            SklearnClassifier(model, classes=[0, 1], random_state=seed),
            candidates=situation.vectors[situation.candidates],
            batch_size=situation.size,
        )
    return situation.candidates[picks]
