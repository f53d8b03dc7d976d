"""The `auto` learner: a least-squares SVM on the graph kernel, read as a Gaussian process.

Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, chapters 2 and 8.
"""

from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry.regression import regress
from morelike.learning.geometry.space import Examples, Space, likeness_to_words
from morelike.learning.relevance.feedback import Feedback, Model

_OFFSET = -2.0  # Most pictures are not what the user wants, so no negative example is needed.
_OFFSET_WITH_WORDS, _WORDS_WEIGHT = -1.5, 0.4
# Added to every score: the offset lowers unanswered pictures, so too few would count as matches.
LEAN = 0.1


@dataclass(frozen=True)
class Posterior(Model):
    basis: Examples  # k of the examples
    factor: np.ndarray  # (r, k)

    @property
    def nbytes(self) -> int:
        return self.scores.nbytes + self.basis.points.nbytes + self.factor.nbytes

    def explained(self, space: Space, rows: np.ndarray) -> np.ndarray:
        """E, of shape (r, rows), with cov(a, b) = K(a, b) − E[:, a] · E[:, b]."""
        return self.factor @ space.columns(space.graph_kernel, self.basis, rows)


def learn(space: Space, feedback: Feedback) -> Posterior:
    examples, votes = feedback.examples(space)
    # Start from the prior mean. The answers are fitted as residuals from it.
    offset = _OFFSET if feedback.words is None else _OFFSET_WITH_WORDS
    scores, residuals = np.full(len(space), offset + LEAN), votes - offset
    if feedback.words is not None:
        likeness = likeness_to_words(space, feedback.words)
        similarities = space.cached(
            ("words", feedback.words.tobytes()), lambda: space.each_row(likeness)
        )
        scores += _WORDS_WEIGHT * similarities
        residuals -= _WORDS_WEIGHT * likeness(examples.points)
    if len(examples) == 0:
        return Posterior(scores, False, examples, np.zeros((0, 0), np.float32))
    regression = regress(space, examples, votes > 0)
    basis, weights = regression.basis, regression.weights(residuals)
    scores += space.weighted_sum(space.graph_kernel, basis, weights)
    return Posterior(scores, len(feedback.rows) > 0, basis, regression.factor.astype(np.float32))
