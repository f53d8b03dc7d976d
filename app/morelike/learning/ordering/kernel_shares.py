"""Lets the answers say what an order is about: what pictures show, or how they look.

Each hypothesis is a mix of linear kernels. It is weighed by its marginal likelihood, as in MacKay,
"Bayesian interpolation", 1992, and the learners use the posterior mean of the mixes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from morelike.learning.geometry.space import Space, likeness_to_words
from morelike.learning.ordering.judgements import Judgements, Pairs

NOISE = 0.25  # The variance of an answer, given that the scores' prior variance is 1.
# The graph helps attributes that follow the subject, and hurts ones that vary within a subject.
_GRAPH_SHARE = 0.7
_GRAPH_PRIOR, _PLAIN_PRIOR, _LAYERS_PRIOR, _MEASURE_PRIOR = 4.0, 1.0, 1.5, 0.1
_MEASURE_SHARE = 0.6  # The rest is for the vector and the layers, since no measure is the whole.
# The mean and the deviation of the weight of a picture's likeness to the words, in deviations.
_HINT = (0.1, 0.3)
_NAME = (0.4, 0.3)  # If the name says what is meant. That is one hypothesis among the others.
_NAME_PRIOR, _BESIDES_THE_NAME = 4.0, 0.5
_MOST_PAIRS_WEIGHED = 200


@dataclass(frozen=True)
class Shares:
    """Of the prior variance."""

    plain: float
    graph: float
    looks: np.ndarray  # One for each of the `Looks.parts`.
    hint_mean: float
    hint_deviation: float


class _Hypothesis(NamedTuple):
    prior: float
    mix: np.ndarray  # Of the plain kernel, the graph's, those of the looks, and the name's.
    name_mean: float = 0


def shares_for(space: Space, judgements: Judgements, pairs: Pairs) -> Shares:
    priors, mixes, means = map(np.array, zip(*_hypotheses(judgements), strict=True))
    evidence, looks = np.log(priors), judgements.looks
    if pairs.signs.any():
        some = pairs[np.random.default_rng(0).permutation(len(pairs))[:_MOST_PAIRS_WEIGHED]]
        points, named = pairs.points(space), np.zeros(len(some))
        features = [some.differences(points.unit), some.differences(points.smooth)]
        if looks is not None:
            differences, parts = some.differences(looks.of(pairs.rows)), looks.parts
            features += [differences[:, parts == part] for part in range(parts[-1] + 1)]
        if judgements.hint is not None and judgements.is_name:
            named = some.differences(likeness_to_words(space, judgements.hint)(points))
        kernels = np.array([each @ each.T for each in (*features, named[:, None])], float)
        evidence += [
            _log_likelihood(np.tensordot(mix, kernels, 1), some.signs - mean * named)
            for mix, mean in zip(mixes, means, strict=True)
        ]
    # The name keeps a little weight, so that its deviation never rounds to nothing.
    chances = scipy.special.softmax(evidence) + 1e-9
    plain, graph, *of_looks, name = (chances @ mixes).tolist()
    mean = float(chances @ means)
    hint = (mean, (name + chances @ (means - mean) ** 2) ** 0.5) if judgements.is_name else _HINT
    return Shares(plain, graph, np.array(of_looks), *hint)


def _hypotheses(judgements: Judgements) -> Iterator[_Hypothesis]:
    looks = judgements.looks
    groups, measures = (looks.groups, looks.measures) if looks else (0, 0)
    plain, graph, *others, name = np.eye(3 + groups + measures)
    layers = others[:groups]
    broad = (plain + np.mean(layers, axis=0)) / 2 if layers else plain
    # With layers, there are more rivals, and the graph needs a higher prior to keep its place.
    graph_prior = _GRAPH_PRIOR if layers else _GRAPH_PRIOR / 2
    yield _Hypothesis(graph_prior, (1 - _GRAPH_SHARE) * plain + _GRAPH_SHARE * graph)
    yield _Hypothesis(_PLAIN_PRIOR, plain)
    for each in layers:
        yield _Hypothesis(_LAYERS_PRIOR, each)
    for each in others[groups:]:
        yield _Hypothesis(_MEASURE_PRIOR, broad + _MEASURE_SHARE * (each - broad))
    if judgements.is_name:
        yield _Hypothesis(_NAME_PRIOR, _BESIDES_THE_NAME * broad + _NAME[1] ** 2 * name, _NAME[0])


def _log_likelihood(kernel: np.ndarray, signs: np.ndarray) -> float:
    """At the kernel's best scale, so that only its shape matters."""
    factor = np.linalg.cholesky(kernel + NOISE * np.eye(len(signs)))
    misfit = np.square(scipy.linalg.solve_triangular(factor, signs, lower=True)).sum()
    return float(-len(signs) * np.log(misfit + 1e-9) / 2 - np.log(factor.diagonal()).sum())
