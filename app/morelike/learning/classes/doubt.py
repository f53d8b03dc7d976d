"""The `auto` selector: as a search asks, with doubt from the gap between the two highest scores."""

import numpy as np

from morelike.learning.classes.labels import Labels, Round
from morelike.learning.geometry.variance_reduction import most_telling

_GAP_TO_MARGIN = 1.5
_ANSWERS_A_CLASS = 2  # After so many, a class that has no answer is searched for.
_SEARCHING = 0.35  # Shrinks the margins, so that pictures far from every answer count most.
_SEARCHED = 5000  # A random sample, since a missing class need not lie near a boundary.


def select(round: Round) -> np.ndarray:
    space, guesses, random = round.space, round.guesses, round.random()
    margins, candidates = _GAP_TO_MARGIN * guesses.gap, round.candidates
    if _is_searching(round.labels):
        margins = _SEARCHING * margins
        candidates = random.choice(candidates, min(len(candidates), _SEARCHED), replace=False)
    basis, factor, kernel = guesses.basis, guesses.factor, space.cluster_kernel
    return most_telling(space, basis, factor, margins, candidates, round.size, random, kernel)


def _is_searching(labels: Labels) -> bool:
    count = len(labels.rows)
    return count == 0 or (
        count >= _ANSWERS_A_CLASS * labels.count and not labels.answers[:-1].all()
    )
