"""The `auto` learner: a Gaussian process for each class against the rest, all on one kernel."""

from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.classes.labels import Guesses, Labels
from morelike.learning.geometry.regression import regress
from morelike.learning.geometry.space import Space, likeness_to_words
from morelike.learning.geometry.structure import Points

_WORDS_WEIGHT = 0.25
_SHARPNESS = 4.0


@dataclass(frozen=True)
class Odds:
    """What the other answers say of each of the m answers."""

    likeliest: np.ndarray  # The class that they would give it.
    discord: np.ndarray  # How far that is ahead of its own class. Above 0 is a contradiction.

    @property
    def nbytes(self) -> int:
        return self.likeliest.nbytes + self.discord.nbytes


def learn(space: Space, labels: Labels) -> Guesses:
    examples = space.rows(labels.rows)
    regression = regress(space, examples, labels.classes)
    scores = space.each_row(lambda points: _prior(space, labels, points))
    if len(examples):
        weights = regression.weights(_targets(labels) - _prior(space, labels, examples.points))
        scores += space.columns(space.graph_kernel, regression.basis).T @ weights
    best, second = np.argsort(-scores, axis=1, kind="stable")[:, :2].T
    each = np.arange(len(scores))
    return Guesses(
        best,
        second,
        scores[each, best] - scores[each, second],
        scipy.special.softmax(_SHARPNESS * scores, axis=1)[each, best],
        regression.basis,
        regression.factor.astype(np.float32),
    )


def odds(space: Space, labels: Labels) -> Odds:
    examples, targets = space.rows(labels.rows), _targets(labels)
    regression = regress(space, examples, labels.classes)
    solved = regression.solved(targets - _prior(space, labels, examples.points))
    left_out = targets - solved / regression.precisions()[:, None]
    own = left_out[np.arange(len(examples)), labels.classes]
    return Odds(left_out.argmax(axis=1), left_out.max(axis=1) - own)


def _targets(labels: Labels) -> np.ndarray:
    return np.where(labels.classes[:, None] == np.arange(labels.count + 1), 1.0, -1.0)


def _prior(space: Space, labels: Labels, points: Points) -> np.ndarray:
    prior = np.full((len(points), labels.count + 1), -1, np.float32)
    for index, words in enumerate([] if labels.words is None else labels.words):
        prior[:, index] += _WORDS_WEIGHT * likeness_to_words(space, words)(points)
    return prior
