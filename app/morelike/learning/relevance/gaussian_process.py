"""The `auto` learner: a least-squares SVM on the graph kernel, read as a Gaussian process.

Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, chapters 2, 5 and 8.
"""

from dataclasses import dataclass

import numpy as np

from morelike.learning.geometry.regression import regress
from morelike.learning.geometry.space import Examples, Space, likeness_to_words
from morelike.learning.relevance.feedback import Feedback, Model
from morelike.learning.relevance.word_prior import OFFSET, Proposals, propose, rise

_OFFSET_WITH_WORDS, _WORDS_WEIGHT = -1.5, 0.4
# Added to every score: the offset lowers unanswered pictures, so too few would count as matches.
LEAN = 0.1


@dataclass(frozen=True)
class Posterior(Model):
    basis: Examples  # k of the examples
    factor: np.ndarray  # (r, k)
    proposals: Proposals | None
    # For each answer: how far all the others put its picture on the opposite side, in standard
    # deviations. It is negative if they agree with it.
    contradictions: np.ndarray

    @property
    def nbytes(self) -> int:
        held = (self.scores, self.basis.points, self.factor, self.contradictions)
        return sum(each.nbytes for each in held)

    def explained(self, space: Space, rows: np.ndarray) -> np.ndarray:
        """E, of shape (r, rows), with cov(a, b) = K(a, b) − E[:, a] · E[:, b]."""
        return self.factor @ space.columns(space.graph_kernel, self.basis, rows)


@dataclass(frozen=True)
class _PriorMean:
    of_rows: np.ndarray  # (n,)
    of_examples: np.ndarray  # (m,)
    proposals: Proposals | None = None


def learn(space: Space, feedback: Feedback) -> Posterior:
    examples, votes = feedback.examples(space)
    prior = _prior_mean(space, feedback, examples)
    scores = prior.of_rows + LEAN
    if len(examples) == 0:
        return Posterior(scores, False, examples, np.zeros((0, 0), np.float32), None, np.zeros(0))
    regression, residuals = regress(space, examples, votes > 0), votes - prior.of_examples
    scores += space.weighted_sum(
        space.graph_kernel, regression.basis, regression.weights(residuals)
    )
    precisions = regression.precisions()
    left_out = votes - regression.solved(residuals) / precisions + LEAN
    return Posterior(
        scores,
        has_boundary=len(feedback.rows) > 0,
        basis=regression.basis,
        factor=regression.factor.astype(np.float32),
        proposals=prior.proposals,
        contradictions=(-np.sign(votes) * left_out * np.sqrt(precisions))[feedback.query_size :],
    )


def _prior_mean(space: Space, feedback: Feedback, examples: Examples) -> _PriorMean:
    """From the user's words if there are any, and else from those that the answers support."""
    if (words := _users_words(space, feedback)) is not None:
        of_rows, of_examples = _fit_to_words(space, words, examples)
        return _PriorMean(
            _OFFSET_WITH_WORDS + _WORDS_WEIGHT * of_rows.astype(float),
            _OFFSET_WITH_WORDS + _WORDS_WEIGHT * of_examples.astype(float),
        )
    if (proposals := propose(space, feedback)) is None:
        return _PriorMean(np.full(len(space), OFFSET), np.full(len(examples), OFFSET))
    return _PriorMean(
        OFFSET + space.weighted_sum(rise, proposals.words, proposals.weights),
        OFFSET + proposals.weights @ rise(proposals.words.points, examples.points),
        proposals,
    )


def _users_words(space: Space, feedback: Feedback) -> np.ndarray | None:
    """One direction, in which the query's text and each accepted word weigh the same."""
    if feedback.vocabulary is None or not feedback.accepted:
        return feedback.words
    vectors = feedback.vocabulary.vectors[[*feedback.accepted]]
    if feedback.words is not None:
        vectors = np.vstack([vectors, feedback.words])
    return (1 / np.maximum((space.structure.landmarks @ vectors.T).std(axis=0), 1e-6)) @ vectors


def _fit_to_words(
    space: Space, words: np.ndarray, examples: Examples
) -> tuple[np.ndarray, np.ndarray]:
    """How well every row, and each example, fits the words, in standard deviations."""
    likeness = likeness_to_words(space, words)
    of_rows = space.cached(("words", words.tobytes()), lambda: space.each_row(likeness))
    return of_rows, likeness(examples.points)
