"""The `auto` learner: a Gaussian process for each class against the rest, all on one kernel.

An answer's target is 1 for its own class and 0 for the others, so one solve serves all classes:
Rifkin and Klautau, "In defense of one-vs-all classification", 2004.
"""

from dataclasses import dataclass

import numpy as np

from morelike.learning.classes.basis import fitted_answers, regression_on
from morelike.learning.classes.confidence import calibrate
from morelike.learning.classes.labels import Guesses, Labels
from morelike.learning.classes.name_prior import Names, inner_products, weigh
from morelike.learning.geometry.regression import Regression
from morelike.learning.geometry.space import Space
from morelike.learning.geometry.structure import in_chunks

_PENALTY = 100.0  # Puts a class behind all those that can be guessed.
# A rival's high score also marks two classes that are merely alike, so it counts for less.
_RIVAL_SHARE = 0.25


@dataclass(frozen=True)
class CrossCheck:
    """What the other answers say of each of the m answers."""

    likeliest: np.ndarray  # The class that they would give it.
    discord: np.ndarray  # From about 0 to 1: how weakly they support its class, against another.

    @property
    def nbytes(self) -> int:
        return self.likeliest.nbytes + self.discord.nbytes


@dataclass(frozen=True)
class _Model:
    regression: Regression
    names: Names | None
    weights: np.ndarray  # (basis, k + 1)
    weights_without_names: np.ndarray
    targets: np.ndarray  # (m, k + 1)
    residuals: np.ndarray  # What the names leave of them.
    penalties: np.ndarray  # (k + 1,)

    @property
    def nbytes(self) -> int:
        return self.regression.nbytes + 2 * (self.weights.nbytes + self.targets.nbytes)

    def left_out(self, groups: np.ndarray) -> np.ndarray:
        """(m, k + 1): the scores that the other groups' answers give each."""
        return self.targets - self.regression.held_out_errors(self.residuals, groups)


def learn(space: Space, labels: Labels) -> Guesses:
    labels = labels[fitted_answers(labels)]
    model = _model_of(space, labels)
    names, basis = model.names, model.regression.basis
    calibration = calibrate(labels, model.left_out(np.arange(len(labels.rows))), names)
    best, second = np.zeros((2, len(space)), np.int32)
    gap, confidence = np.zeros((2, len(space)), np.float32)
    products = names and space.columns_in_chunks(inner_products, names.words)
    for rows, columns in space.columns_in_chunks(space.cluster_kernel, basis):
        scores = for_questions = columns.T @ model.weights
        if names and products:
            scores += names.prior(next(products)[1])
            if not names.are_trusted:  # So wrong names cannot waste a question.
                for_questions = columns.T @ model.weights_without_names
        best[rows], second[rows] = _two_highest(scores - model.penalties)[0]
        highest, next_highest = _two_highest(for_questions.copy())[1]
        gap[rows] = highest - next_highest
        confidence[rows] = calibration.confidence(scores, best[rows])
    return Guesses(best, second, gap, confidence, basis, model.regression.factor.astype(np.float32))


def cross_check(space: Space, labels: Labels, groups: np.ndarray) -> CrossCheck:
    """Answers with the same number in `groups`, shape (m,), are left out together."""
    fitted = fitted_answers(labels)
    model, count = _model_of(space, labels[fitted]), len(labels.rows)
    found = CrossCheck(np.empty(count, int), np.empty(count))

    def judge(answers: np.ndarray, scores: np.ndarray) -> None:
        scores, own = scores - model.penalties, (np.arange(len(answers)), labels.classes[answers])
        found.likeliest[answers] = scores.argmax(axis=1)
        lack, scores[own] = 1 - scores[own], -_PENALTY
        rival = scores.max(axis=1, initial=0)
        found.discord[answers] = (1 - _RIVAL_SHARE) * lack + _RIVAL_SHARE * rival

    judge(fitted, model.left_out(groups[fitted]))
    for answers in in_chunks(np.delete(np.arange(count), fitted)):
        points = space.rows(labels.rows[answers]).points
        scores = space.cluster_kernel(points, model.regression.basis.points) @ model.weights
        judge(answers, scores + (model.names.prior_of(points) if model.names else 0))
    return found


def _model_of(space: Space, labels: Labels) -> _Model:
    """The page "At odds" needs both the guesses and the cross-check."""
    return space.cached(("classes", labels.key), lambda: _fit(space, labels))


def _fit(space: Space, labels: Labels) -> _Model:
    examples, targets = space.rows(labels.rows), np.eye(labels.count + 1)[labels.classes]
    regression, names, residuals = regression_on(space, examples, labels), None, targets
    if labels.words is not None:
        names = weigh(space, labels.words, examples, targets, regression)
        residuals = targets - names.prior_of(examples.points)
    # A class needs an answer or a name to be guessed. "None of these" has no name.
    can_be_guessed = labels.answers > 0
    can_be_guessed[:-1] |= names is not None and names.weight > 0
    return _Model(
        regression,
        names,
        regression.weights(residuals).astype(np.float32),
        regression.weights(targets).astype(np.float32),
        targets,
        residuals,
        np.where(can_be_guessed, 0, _PENALTY).astype(np.float32),
    )


def _two_highest(scores: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Each row's two best classes, and their scores. It overwrites `scores`."""
    each, classes, values = np.arange(len(scores)), [], []
    for _ in range(2):
        classes.append(scores.argmax(axis=1))
        values.append(scores[each, classes[-1]])
        scores[each, classes[-1]] = -np.inf
    return classes, values
