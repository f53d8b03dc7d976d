"""What a tag's words say of each picture, before any answer."""

import numpy as np
import scipy

from morelike.learning.geometry.space import Space

_SAMPLE = 5000
_BEST_FROM, _SHARPNESS = 2.0, 2.0  # Which pictures are taken to have the tag, in deviations.
_ECHO = 0.3
# Where a few pictures stand far out, they are the ones with the tag. Where none does, it is common.
_USUAL_SKEW, _MOST_SKEW, _SKEW_WEIGHT = 1.0, 4.0, 0.4


def of_words(space: Space, likeness: np.ndarray) -> np.ndarray:
    """From each row's likeness to the words, a figure on which all tags can share one scale.

    Pictures that are like the best matches rise too: Rocchio's feedback, with no answers.
    """
    sample = space.typical[:: -(-len(space.typical) // _SAMPLE)]
    best = scipy.special.expit(_SHARPNESS * (likeness[sample] - _BEST_FROM)).astype(np.float32)
    direction = best @ space.rows(sample).points.unit
    echo = space.each_row(lambda points: points.unit @ direction)
    echo[sample] -= best  # No picture vouches for itself.
    found = _standard(likeness + _ECHO * _standard(echo, sample), sample)
    skew = np.clip(np.mean(found[sample] ** 3), 0, _MOST_SKEW)
    return (found - _SKEW_WEIGHT * (skew - _USUAL_SKEW)).astype(np.float32)


def _standard(values: np.ndarray, sample: np.ndarray) -> np.ndarray:
    return (values - values[sample].mean()) / max(float(values[sample].std()), 1e-6)
