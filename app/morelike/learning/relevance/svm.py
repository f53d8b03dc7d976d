"""The `paper` learner: the SVM of APAL's section 4.2. See apal.py for the citation."""

import numpy as np

from morelike.learning.geometry.space import Space, likeness_to_words, squared_distances
from morelike.learning.relevance.feedback import Feedback, Model

_C = 100
_WORDS_SHIFT = 100  # In standard deviations. Subtracted to make every similarity negative.


def learn(space: Space, feedback: Feedback) -> Model:
    """K(x, z) = exp(−‖x − z‖² / b), where b is the mean squared distance between pictures."""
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
        return Model(space.weighted_sum(squared_distances, examples, weights), has_boundary=False)

    from sklearn.svm import SVC  # Slow to import, and the default learner does without it.

    svm = SVC(C=_C, gamma=1.0).fit(examples.points.coordinates, relevant)
    support, weights = examples[svm.support_], svm.dual_coef_[0]
    scores = space.weighted_sum(squared_distances, support, weights, lambda d: np.exp(-d))
    return Model(scores + svm.intercept_[0], has_boundary=True)
