"""scikit-activeml's strategies with logistic regression, as peers for searches and for classes."""

import inspect
import warnings

import numpy as np
from skactiveml import pool
from skactiveml.classifier import SklearnClassifier
from sklearn.linear_model import LogisticRegression

from morelike.bench.methods.own_selector import Situation

_MOST_CANDIDATES = 3000  # Drawn anew for each batch, since some strategies compare every pair.


def select(situation: Situation) -> np.ndarray:
    seed = int(situation.random.integers(2**31))
    model = LogisticRegression(C=100, class_weight="balanced")
    with warnings.catch_warnings(action="ignore"):  # It warns while all the answers are alike.
        picks = pool.UncertaintySampling(method="margin_sampling", random_state=seed).query(
            situation.vectors[situation.answered],
            (situation.answers > 0).astype(float),
            SklearnClassifier(model, classes=[0, 1], random_state=seed),
            candidates=situation.vectors[situation.candidates],
            batch_size=situation.size,
        )
    return situation.candidates[picks]


def select_for_classes(
    strategy: str, situation: Situation, model: LogisticRegression, count: int
) -> np.ndarray:
    """`strategy` names one of its pool's, and the situation's answers are below `count`."""
    random, candidates = situation.random, situation.candidates
    seed = int(random.integers(2**31))
    if strategy == "UncertaintySampling":
        chooser = pool.UncertaintySampling(method="margin_sampling", random_state=seed)
    else:
        chooser = getattr(pool, strategy)(random_state=seed)
        candidates = random.permutation(candidates)[:_MOST_CANDIDATES]
    rows = np.concatenate([situation.answered, candidates])
    known = np.concatenate([situation.answers, np.full(len(candidates), np.nan)])
    wrapped = SklearnClassifier(model, classes=np.arange(count), random_state=seed)
    taken = inspect.signature(chooser.query).parameters
    models = {name: wrapped for name in ("clf", "estimator") if name in taken}
    with warnings.catch_warnings(action="ignore"):  # It warns while all the answers are alike.
        picks = chooser.query(situation.vectors[rows], known, batch_size=situation.size, **models)
    return rows[picks]
