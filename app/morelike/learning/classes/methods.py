"""The selectors of a classifier, by the names that users give."""

import numpy as np

from morelike.learning.classes import uncertainty
from morelike.learning.classes.labels import Round, Selector


def _at_random(round: Round) -> np.ndarray:
    return round.random().choice(round.candidates, round.size, replace=False)


SELECTORS: dict[str, Selector] = {"auto": uncertainty.select, "random": _at_random}
DEFAULT_SELECTORS = {"auto": "auto"}
