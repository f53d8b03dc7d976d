"""What a user wants can often nearly be said in a word, so the answers choose among a vocabulary.

Each word proposes to raise the prior mean of the pictures that it fits, and "no word" proposes to
raise none. The proposals are averaged by their marginal likelihood: Rasmussen and Williams,
"Gaussian Processes for Machine Learning", 2006, sections 2.7 and 5.2.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from morelike.learning.geometry.regression import regress
from morelike.learning.geometry.sorting import first
from morelike.learning.geometry.space import OUTSIDE, Examples, Space, from_codes
from morelike.learning.geometry.structure import Points
from morelike.learning.geometry.vocabulary import likeness
from morelike.learning.relevance.feedback import Feedback

OFFSET = -2.0  # Most pictures are not what the user wants, so no negative example is needed.
# A word says nothing of the pictures that it fits no better than most. A straight line through them
# all did harm where no word names what is wanted.
_RISES_FROM, _SLOPE = 1.0, 0.66
_QUERY_WEIGHT = 2.0  # How much likelier a word is, in logarithms, for each deviation of the query.
_PRIOR_TRUST = 0.03
# The distance between pictures, over the length of their mean. With siglip2, mixed photographs have
# more than 1, and pictures of clothes alone 0.6. Among such pictures, words only did harm.
_ALL_ALIKE, _VARIED = 0.7, 1.0
_TEMPERATURE = 0.7
_SHRINKAGE = 0.8  # Even the best word is seldom quite what is meant.
# A word's column costs half a pass over the vectors, and is cached. So only the heaviest are used.
_MOST_WORDS, _LEAST_SHARE = 12, 0.02
_MOST_ANSWERS = 60  # Of yes, and of no. Later ones would cost time, and change little.


@dataclass(frozen=True)
class WordEvidence:
    evidence: np.ndarray  # (w,), each word's weight as a logarithm, or −∞ if it has been refused
    trust: float  # The chance that any word helps

    @property
    def nbytes(self) -> int:
        return self.evidence.nbytes


@dataclass(frozen=True)
class Proposals:
    words: Examples  # (k,), the heaviest
    shares: np.ndarray  # (k,), which add up to 1
    trust: float

    @property
    def weights(self) -> np.ndarray:
        """Of each word's `rise` in the prior mean."""
        return _SHRINKAGE * self.trust * self.shares

    @property
    def disagreement(self) -> np.ndarray:
        """D, of shape (k, k). With R = D @ rise, the proposals' covariance is RᵀR."""
        shares = self.trust * self.shares
        return (np.sqrt(shares)[:, None] * (np.eye(len(shares)) - shares)).astype(np.float32)


@from_codes
def rise(a: Points, b: Points) -> np.ndarray:
    """Between words and pictures: how much each word would add to each picture's prior mean."""
    return _SLOPE * np.maximum(likeness(a, b) - _RISES_FROM, 0)


def propose(space: Space, feedback: Feedback) -> Proposals | None:
    """None before any answer, since a picture alone does not say which of its words is meant."""
    if len(feedback.rows) == 0 or prior_trust(space) == 0:
        return None
    if (weighed := weigh(space, feedback)) is None:
        return None
    assert feedback.vocabulary is not None
    heaviest = first([-weighed.evidence], _MOST_WORDS)
    shares = scipy.special.softmax(weighed.evidence[heaviest])
    heaviest, shares = heaviest[shares >= _LEAST_SHARE], shares[shares >= _LEAST_SHARE]
    words = Examples(feedback.vocabulary.points(space)[heaviest], np.full(len(shares), OUTSIDE))
    return Proposals(words, shares / shares.sum(), weighed.trust)


def weigh(space: Space, feedback: Feedback) -> WordEvidence | None:
    """None without a word to weigh, or without a relevant picture to weigh it by."""
    if (vocabulary := feedback.vocabulary) is None:
        return None
    sides = (np.flatnonzero(side) for side in (feedback.votes > 0, feedback.votes <= 0))
    early = np.sort(np.concatenate([side[:_MOST_ANSWERS] for side in sides]))
    feedback = replace(feedback, rows=feedback.rows[early], votes=feedback.votes[early])
    # A refusal only takes the word and its synonyms out, so it says far less than an acceptance.
    refused = vocabulary.synonyms_of(feedback.refused)
    if refused.all() or not (feedback.query_size or (feedback.votes > 0).any()):
        return None
    words = vocabulary.points(space)
    return space.cached((weigh, feedback.key), lambda: _weigh(space, feedback, words, refused))


def _weigh(space: Space, feedback: Feedback, words: Points, refused: np.ndarray) -> WordEvidence:
    examples, votes = feedback.examples(space)
    rises, query = rise(examples.points, words), slice(feedback.query_size)
    prior, gain = np.zeros(len(words)), _gain(space, examples, votes, rises)
    if feedback.query_size:
        # The query says which words are likely. Only the answers say whether any of them helps.
        fits = likeness(examples.points[query], words).sum(axis=0) / np.sqrt(feedback.query_size)
        prior += _QUERY_WEIGHT * fits
        gain -= _gain(space, examples[query], votes[query], rises[query])
    evidence = scipy.special.log_softmax(np.where(refused, -np.inf, prior)) + gain
    odds = scipy.special.logsumexp(evidence) + scipy.special.logit(prior_trust(space))
    return WordEvidence(evidence, float(scipy.special.expit(odds)))


def prior_trust(space: Space) -> float:
    """General words cannot tell the pictures apart in a collection of one kind of thing."""
    variety = space.structure.scale / max(float(np.linalg.norm(space.structure.mean)), 1e-12)
    return _PRIOR_TRUST * float(np.interp(variety, [_ALL_ALIKE, _VARIED], [0, 1])) ** 2


def _gain(space: Space, examples: Examples, votes: np.ndarray, rises: np.ndarray) -> np.ndarray:
    """Each word's tempered log marginal likelihood, less that of no word."""
    solved = regress(space, examples, votes > 0).solved(rises)
    return ((votes - OFFSET) @ solved - np.einsum("mw,mw->w", rises, solved) / 2) / _TEMPERATURE
