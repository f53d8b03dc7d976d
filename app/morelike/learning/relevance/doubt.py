"""The `auto` selector: ask about the pictures whose answers most reduce the model's uncertainty."""

import numpy as np

from morelike.learning.geometry.variance_reduction import most_telling
from morelike.learning.relevance.feedback import Round
from morelike.learning.relevance.gaussian_process import LEAN, Posterior


def select(round: Round) -> np.ndarray:
    model = round.model()
    assert isinstance(model, Posterior), "this selector needs the auto learner"
    margins, random = abs(model.scores - LEAN), round.random()
    return most_telling(
        round.space, model.basis, model.factor, margins, round.candidates, round.size, random
    )
