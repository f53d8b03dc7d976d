"""The `auto` learner: a least-squares SVM on the graph kernel, read as a Gaussian process.

Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, chapters 2, 5 and 8.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.geometry.regression import regress
from morelike.learning.geometry.space import OUTSIDE, Examples, Space, likeness_to_words
from morelike.learning.relevance.feedback import Feedback, Model
from morelike.learning.relevance.word_prior import OFFSET, Proposals, propose, rise

_OFFSET_WITH_WORDS, _WORDS_WEIGHT = -1.5, 0.4
_OFFSET_WITH_A_PART, _PART_WEIGHT = -1.8, 0.25
_PROPOSALS_BESIDE_PARTS = 0.6  # A part raises many of the pictures that its word would.
_ODDS_OF_REGIONS, _REGIONS_TEMPERATURE = 4.0, 0.3
_CHANGES, _STRENGTH_TEMPERATURE = np.linspace(-1, 1, 9), 0.5
# Added to every score: the offset lowers unanswered pictures, so too few would count as matches.
SCORE_BIAS = 0.1

# From a prior mean at the examples to the negative log likelihood of their votes, less a constant.
_Loss = Callable[[np.ndarray], float]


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
    if len(examples) == 0:
        scores = _prior_mean(space, feedback, examples, lambda mean: 0).of_rows + SCORE_BIAS
        return Posterior(scores, False, examples, np.zeros((0, 0), np.float32), None, np.zeros(0))
    regression = regress(space, examples, votes > 0)
    prior = _prior_mean(
        space, feedback, examples, lambda mean: (votes - mean) @ regression.solved(votes - mean) / 2
    )
    scores, residuals = prior.of_rows + SCORE_BIAS, votes - prior.of_examples
    scores += space.weighted_sum(
        space.graph_kernel, regression.basis, regression.weights(residuals)
    )
    precisions = regression.precisions()
    left_out = votes - regression.solved(residuals) / precisions + SCORE_BIAS
    return Posterior(
        scores,
        has_boundary=len(feedback.rows) > 0,
        basis=regression.basis,
        factor=regression.factor.astype(np.float32),
        proposals=prior.proposals,
        contradictions=(-np.sign(votes) * left_out * np.sqrt(precisions))[feedback.query_size :],
    )


def _prior_mean(space: Space, feedback: Feedback, examples: Examples, loss: _Loss) -> _PriorMean:
    """From the user's words and parts. Without words, also from those that the answers support."""
    prior = _from_the_user(space, feedback, examples, loss)
    if feedback.has_words or (proposals := propose(space, feedback)) is None:
        return prior
    weights = proposals.weights * (1 if feedback.parts is None else _PROPOSALS_BESIDE_PARTS)
    return _PriorMean(
        prior.of_rows + space.weighted_sum(rise, proposals.words, weights),
        prior.of_examples + weights @ rise(proposals.words.points, examples.points),
        proposals,
    )


def _from_the_user(space: Space, feedback: Feedback, examples: Examples, loss: _Loss) -> _PriorMean:
    if (direction := wanted_direction(space, feedback)) is None:
        return _PriorMean(np.full(len(space), OFFSET), np.full(len(examples), OFFSET))
    offset, weight = _offset_and_weight(feedback)
    rows, known = (weight * each for each in _fit_to_words(space, direction, examples))
    if feedback.regions is not None:
        # Regions find things and whole pictures find scenes, so the likelihood weighs them.
        region_rows = weight * feedback.regions.to(direction).astype(float)
        region_known = np.where(examples.rows == OUTSIDE, known, region_rows[examples.rows])
        gain = (loss(offset + known) - loss(offset + region_known)) / _REGIONS_TEMPERATURE
        share = scipy.special.expit(np.log(_ODDS_OF_REGIONS) + gain)
        rows, known = rows + share * (region_rows - rows), known + share * (region_known - known)
    strength = _strength(known, feedback.query_size, lambda rises: loss(offset + rises))
    return _PriorMean(offset + strength * rows, offset + strength * known)


def _strength(rises: np.ndarray, query_size: int, loss: _Loss) -> float:
    """Words fade from 1 towards 0 if they do not tell the answers apart.

    The answers' mean rise stays as it is, because a no often says only that the thing is rare. So
    do the rises of the query's pictures, which may differ from the words on purpose.
    """
    contrasts, answered = np.zeros_like(rises), rises[query_size:]
    contrasts[query_size:] = answered - answered.sum() / max(len(answered), 1)
    losses = np.array([loss(rises + change * contrasts) for change in _CHANGES])
    chances = scipy.special.softmax(-losses / _STRENGTH_TEMPERATURE - np.square(_CHANGES) / 2)
    return 1 + min(float(chances @ _CHANGES), 0)


def _offset_and_weight(feedback: Feedback) -> tuple[float, float]:
    """One part says less than words do, and three say as much."""
    if feedback.parts is None or feedback.has_words:
        return _OFFSET_WITH_WORDS, _WORDS_WEIGHT
    parts = len(feedback.parts)
    return (
        float(np.interp(parts, [1, 3], [_OFFSET_WITH_A_PART, _OFFSET_WITH_WORDS])),
        float(np.interp(parts, [1, 3], [_PART_WEIGHT, _WORDS_WEIGHT])),
    )


def wanted_direction(space: Space, feedback: Feedback) -> np.ndarray | None:
    """One direction, in which the text, each accepted word and the parts' mean weigh the same."""
    vectors = []
    if feedback.vocabulary is not None:
        vectors += [*feedback.vocabulary.vectors[[*feedback.accepted]]]
    if feedback.parts is not None:
        vectors.append((feedback.parts.mean(axis=0) - space.structure.mean).astype(np.float32))
    if not vectors:
        return feedback.words
    stack = np.array(vectors if feedback.words is None else [*vectors, feedback.words])
    return (1 / np.maximum((space.structure.landmarks @ stack.T).std(axis=0), 1e-6)) @ stack


def _fit_to_words(
    space: Space, words: np.ndarray, examples: Examples
) -> tuple[np.ndarray, np.ndarray]:
    """How well every row, and each example, fits the words, in standard deviations."""
    likeness = likeness_to_words(space, words)
    of_rows = space.cached(("words", words.tobytes()), lambda: space.each_row(likeness))
    return of_rows.astype(float), likeness(examples.points).astype(float)
