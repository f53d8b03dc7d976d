"""The `auto` selector: variance reduction, with the gap between the top two scores as margin."""

import numpy as np

from morelike.learning.classes.labels import Labels, Round
from morelike.learning.geometry.variance_reduction import most_informative

_GAP_TO_MARGIN = 1.5
_ANSWERS_PER_CLASS = 2  # After so many, a class that has no answer is searched for.
_MARGIN_SCALE = 0.35  # Shrinks the margins, so that pictures far from every answer count most.
_SAMPLE = 5000  # A random sample, since a missing class need not lie near a boundary.


def select(round: Round) -> np.ndarray:
    space, guesses, random = round.space, round.guesses, round.random()
    margins, candidates = _GAP_TO_MARGIN * guesses.gap, round.candidates
    if _seeks_missing_class(round.labels):
        margins = _MARGIN_SCALE * margins
        candidates = random.choice(candidates, min(len(candidates), _SAMPLE), replace=False)
    basis, factor, kernel = guesses.basis, guesses.factor, space.cluster_kernel
    return most_informative(space, basis, factor, margins, candidates, round.size, random, kernel)


def _seeks_missing_class(labels: Labels) -> bool:
    count = len(labels.rows)
    return count == 0 or (
        count >= _ANSWERS_PER_CLASS * labels.count and not labels.answers[:-1].all()
    )
