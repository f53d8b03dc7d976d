"""The classes' names, read as words, give the scores' prior mean. The answers decide its weight.

The weight is a coefficient of an explicit basis function, and is judged by its marginal likelihood:
Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, sections 2.7 and 5.4.
"""

from dataclasses import dataclass, replace

import numpy as np

from morelike.learning.geometry.regression import Regression
from morelike.learning.geometry.space import OUTSIDE, Examples, Space, from_codes
from morelike.learning.geometry.structure import Points

_SHARPNESS = 1.6
# The likeness at which "none of these" rivals a name. The first holds until answers choose.
_THRESHOLDS = (1.0, -2.0, 2.0, 3.0, 4.0, 5.0)
_WEIGHT_PRECISION = 4.0  # Before any answer, the weight is 1 ± 0.5.
_EVIDENCE_TO_TRUST = 5.0
# With many classes, one lucky guess is strong evidence, so more is needed.
_EVIDENCE_PER_CLASS = 0.5
_ANSWERS_TO_FADE = 30  # Names that are not trusted fade away over so many answers.


@from_codes
def inner_products(a: Points, b: Points) -> np.ndarray:
    return a.radius[:, None] * a.cosines(b) * b.radius


@dataclass(frozen=True)
class Names:
    words: Examples  # (k,). A picture's inner product with one, plus its offset, is their likeness.
    offsets: np.ndarray  # (k,)
    threshold: float = _THRESHOLDS[0]
    weight: float = 1.0
    evidence: float = 0.0  # The log of how much likelier the answers are with them than without.

    @property
    def are_trusted(self) -> bool:
        return self.evidence > max(_EVIDENCE_TO_TRUST, _EVIDENCE_PER_CLASS * len(self.words))

    def prior(self, products: np.ndarray) -> np.ndarray:
        """From the inner products of shape (k, n), a score for each class, of shape (n, k + 1)."""
        shares = np.full((len(products) + 1, products.shape[1]), self.threshold, np.float32)
        shares[:-1] = products + self.offsets[:, None]
        shares = np.exp(_SHARPNESS * (shares - shares.max(axis=0)))
        return (shares * (self.weight / shares.sum(axis=0))).T

    def prior_of(self, points: Points) -> np.ndarray:
        return self.prior(inner_products(self.words.points, points))


def weigh(
    space: Space, words: np.ndarray, examples: Examples, targets: np.ndarray, regression: Regression
) -> Names:
    """The names with the threshold and the weight that explain the answers best."""
    names = _unweighed(space, words)
    products, solved = (
        inner_products(names.words.points, examples.points),
        regression.solved(targets),
    )
    # The scale of the kernel is estimated too, as if there had been one more answer.
    variance = (np.vdot(targets, solved) + 1) / (targets.size + targets.shape[1])

    def weighed(threshold: float) -> Names:
        shares = replace(names, threshold=threshold).prior(products)
        precision = np.vdot(shares, regression.solved(shares)) / variance + _WEIGHT_PRECISION
        weight = max((np.vdot(shares, solved) / variance + _WEIGHT_PRECISION) / precision, 0)
        twice = weight**2 * precision - _WEIGHT_PRECISION - np.log(precision / _WEIGHT_PRECISION)
        return replace(names, threshold=threshold, weight=float(weight), evidence=float(twice / 2))

    best = max(map(weighed, _THRESHOLDS), key=lambda each: each.evidence)
    if best.are_trusted:
        return best
    return replace(best, weight=best.weight * max(1 - len(targets) / _ANSWERS_TO_FADE, 0))


def _unweighed(space: Space, words: np.ndarray) -> Names:
    """Likeness counts from the mean of all the names, in the spread along a random direction.

    To standardise each name by itself would suppose that the classes are of one size.
    """
    structure = space.structure
    unit = structure.direction(words.astype(np.float32))
    scale = np.sqrt(2 * words.shape[1])
    means = words @ structure.mean / structure.scale
    points = Points(unit, unit, np.full(len(words), scale, np.float32))
    offsets = (scale * (means - means.mean())).astype(np.float32)
    return Names(Examples(points, np.full(len(words), OUTSIDE)), offsets)
