"""Lets the answers say what an order is about: what pictures show, or how they look.

Each hypothesis is a mix of linear kernels. It is weighed by its marginal likelihood, as in MacKay,
"Bayesian interpolation", 1992, and the learners use the posterior mean of the mixes.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from morelike.learning.geometry.space import Space
from morelike.learning.ordering.judgements import Pairs
from morelike.learning.ordering.looks import Looks

NOISE = 0.25  # The variance of an answer, given that the scores' prior variance is 1.
# The graph helps attributes that follow the subject, and hurts ones that vary within a subject.
_GRAPH_SHARE = 0.7
_GRAPH_PRIOR, _PLAIN_PRIOR, _LAYERS_PRIOR, _MEASURE_PRIOR = 2.0, 1.0, 1.5, 0.1
_MEASURE_SHARE = 0.5  # The rest is for the vector and the layers, since no measure is the whole.
_TEMPERATURE = 0.7  # Below 1, since answers are signs, which a Gaussian likelihood underrates.
_MOST_PAIRS_WEIGHED = 200


@dataclass(frozen=True)
class Shares:
    """Of the prior variance. They add up to 1."""

    plain: float
    graph: float
    looks: np.ndarray  # One for each of the `Looks.parts`.


def shares_for(space: Space, looks: Looks | None, pairs: Pairs) -> Shares:
    mixes, priors = _hypotheses(looks)
    evidence = np.log(priors)
    if pairs.signs.any():
        some = pairs[np.random.default_rng(0).permutation(len(pairs))[:_MOST_PAIRS_WEIGHED]]
        points = pairs.points(space)
        features = [some.differences(points.unit), some.differences(points.smooth)]
        if looks is not None:
            differences, parts = some.differences(looks.of(pairs.rows)), looks.parts
            features += [differences[:, parts == part] for part in range(parts[-1] + 1)]
        kernels = np.array([each @ each.T for each in features], float)
        fits = [_log_likelihood(np.tensordot(mix, kernels, 1), some.signs) for mix in mixes]
        evidence += np.array(fits) / (1 if looks is None else _TEMPERATURE)
    mean = scipy.special.softmax(evidence) @ mixes
    return Shares(float(mean[0]), float(mean[1]), mean[2:])


def _hypotheses(looks: Looks | None) -> tuple[np.ndarray, np.ndarray]:
    """Each one's shares, of shape (hypotheses, kernels), and each one's prior."""
    groups, measures = (looks.groups, looks.measures) if looks else (0, 0)
    plain, graph, *others = np.eye(2 + groups + measures)
    layers = others[:groups]
    broad = (plain + np.mean(layers, axis=0)) / 2 if layers else plain
    weighed = [
        ((1 - _GRAPH_SHARE) * plain + _GRAPH_SHARE * graph, _GRAPH_PRIOR),
        (plain, _PLAIN_PRIOR),
        *((each, _LAYERS_PRIOR) for each in layers),
        *((broad + _MEASURE_SHARE * (each - broad), _MEASURE_PRIOR) for each in others[groups:]),
    ]
    mixes, priors = zip(*weighed, strict=True)
    return np.array(mixes), np.array(priors)


def _log_likelihood(kernel: np.ndarray, signs: np.ndarray) -> float:
    """At the kernel's best scale, so that only its shape matters."""
    factor = np.linalg.cholesky(kernel + NOISE * np.eye(len(signs)))
    misfit = np.square(scipy.linalg.solve_triangular(factor, signs, lower=True)).sum()
    return float(-len(signs) * np.log(misfit + 1e-9) / 2 - np.log(factor.diagonal()).sum())
