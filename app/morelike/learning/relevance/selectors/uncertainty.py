"""The `auto` selector: ask about the pictures whose answers most reduce the model's uncertainty."""

from functools import partial

import numpy as np

from morelike.learning.geometry.space import Space
from morelike.learning.geometry.variance_reduction import most_informative
from morelike.learning.relevance.feedback import Round
from morelike.learning.relevance.gaussian_process import SCORE_BIAS, Posterior
from morelike.learning.relevance.word_prior import rise


def select(round: Round) -> np.ndarray:
    model = round.model()
    assert isinstance(model, Posterior), "this selector needs the auto learner"
    return most_informative(
        round.space,
        model.basis,
        model.factor,
        abs(model.scores - SCORE_BIAS),
        round.candidates,
        round.size,
        round.random(),
        extra_covariance=partial(_covariance_of_words, round.space, model)
        if model.proposals
        else None,
    )


def _covariance_of_words(
    space: Space, model: Posterior, rows: np.ndarray, explained: np.ndarray
) -> np.ndarray:
    """The uncertainty of which word is meant, so that questions also tell the words apart."""
    assert model.proposals is not None
    words = model.proposals.words
    answered = model.factor @ rise(model.basis.points, words.points)
    return model.proposals.disagreement @ (
        space.columns(rise, words, rows) - answered.T @ explained
    )
