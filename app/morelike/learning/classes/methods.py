"""The selectors of a classifier, by the names that users give."""

import numpy as np

from morelike.learning.classes.labels import Round, Selector
from morelike.learning.geometry.variance_reduction import most_telling


def _in_doubt(round: Round) -> np.ndarray:
    """As a search asks. A picture's boundary lies halfway between its two highest scores."""
    guesses, random = round.guesses, round.random()
    margins = guesses.gap / 2
    return most_telling(
        round.space, guesses.basis, guesses.factor, margins, round.candidates, round.size, random
    )


def _at_random(round: Round) -> np.ndarray:
    return round.random().choice(round.candidates, round.size, replace=False)


SELECTORS: dict[str, Selector] = {"auto": _in_doubt, "random": _at_random}
DEFAULT_SELECTORS = {"auto": "auto"}
