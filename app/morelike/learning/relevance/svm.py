"""The `paper` learner: the SVM of APAL's section 4.2. See apal.py for the citation."""

from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry.space import Space, likeness_to_words, squared_distances
from morelike.learning.geometry.structure import Points
from morelike.learning.relevance.feedback import Feedback, Model, Round

WIDTHS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)  # Those that cross-validation tries.
FOLDS = 5
_C = 100
_WORDS_SHIFT = 100  # In standard deviations. Subtracted to make every similarity negative.


@dataclass(frozen=True)
class Svm:
    """K(x, z) = exp(−‖x − z‖² / b), where b is `width` times the mean squared distance."""

    width: float = 1.0

    def kernel(self, distances: np.ndarray) -> np.ndarray:
        """From the values of `squared_distances`."""
        return np.exp(-distances / self.width)

    def __call__(self, space: Space, feedback: Feedback) -> Model:
        examples, votes = feedback.examples(space)
        examples, relevant = examples[votes != 0], votes[votes != 0] > 0  # A tie teaches nothing.
        scores = np.zeros(len(space))

        # An SVM needs two classes. Until then, scores are at most 0 and have no boundary.
        if not relevant.any():
            if feedback.words is not None:
                scores += space.each_row(likeness_to_words(space, feedback.words))
            return Model(np.minimum(scores - _WORDS_SHIFT, 0), has_boundary=False)
        if relevant.all():
            weights = np.full(len(examples), -1 / len(examples))
            scores = space.weighted_sum(squared_distances, examples, weights)
            return Model(scores, has_boundary=False)

        from sklearn.svm import SVC  # Slow to import, and the default learner does without it.

        svm = SVC(C=_C, gamma=1 / self.width).fit(examples.points.coordinates, relevant)
        support, weights = examples[svm.support_], svm.dual_coef_[0]
        scores = space.weighted_sum(squared_distances, support, weights, self.kernel)
        return Model(scores + svm.intercept_[0], has_boundary=True)


learn = Svm()


def of(round: Round) -> Svm:
    """The SVM whose kernel a selector uses. In the paper, all methods share one."""
    return round.learner if isinstance(round.learner, Svm) else learn


def cross_validated(points: Points, classes: np.ndarray) -> Svm:
    """The one that best tells the classes of held-out pictures. A tie goes to the width nearest 1.

    As in the paper, this is done once for a labelled data set. A search's own answers are too few.
    """
    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.svm import SVC

    distances = squared_distances(points, points)
    machine, folds = SVC(C=_C, kernel="precomputed"), KFold(FOLDS, shuffle=True, random_state=0)

    def accuracy(svm: Svm) -> float:
        return float(cross_val_score(machine, svm.kernel(distances), classes, cv=folds).mean())

    return max(map(Svm, sorted(WIDTHS, key=lambda width: abs(np.log(width)))), key=accuracy)
