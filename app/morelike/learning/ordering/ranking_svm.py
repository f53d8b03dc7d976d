"""The `paper` learner: differences of unit length (DEGAL's equation 7), and a cross-validated C."""

import numpy as np

from morelike.learning.geometry.space import Examples, Space
from morelike.learning.ordering.judgements import Judgements, pairs_of
from morelike.learning.ordering.newton import Problem, in_own_span, solve
from morelike.learning.ordering.ranker import Ranker

C_CHOICES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)
_USUAL_C = 1.0
_FOLDS = 4
_FEWEST_TO_VALIDATE = 8
_MOST_TO_VALIDATE = 600
_GROWTH = 1.25


def learn(space: Space, judgements: Judgements, start: Ranker | None = None) -> Ranker:
    if judgements.has_order:
        problem, basis = problem_of(space, judgements)
        c = _chosen_c(space, judgements)
        weights = basis @ solve(problem, c, basis.T @ start.weights if start else None)
    elif judgements.hint is not None:  # Used only until the answers give an order.
        weights = space.structure.direction(judgements.hint).astype(float)
    else:
        weights = np.zeros(space.structure.dimensions)
    weights32 = weights.astype(np.float32)
    scores = space.each_row(lambda points: points.radius * (points.unit @ weights32))
    return Ranker(_coordinates, weights, scores.astype(float))


def problem_of(space: Space, judgements: Judgements) -> tuple[Problem, np.ndarray]:
    pairs = pairs_of(judgements)
    features, basis = in_own_span(pairs.points(space).coordinates)
    lengths = pairs.lengths(features)
    distinct = lengths > 1e-6  # A difference of 0 has no direction.
    return Problem(features, pairs[distinct], 1 / lengths[distinct], np.zeros(len(features))), basis


def cross_validate(problem: Problem) -> float:
    """The C that best orders the pairs of pictures that were held out."""
    pairs = problem.pairs
    folds = np.random.default_rng(0).permutation(len(problem.features)) % _FOLDS
    right = np.zeros(len(C_CHOICES))
    for fold in range(_FOLDS):
        first, second = folds[pairs.first] == fold, folds[pairs.second] == fold
        # Comparisons are scarce, so test those with even one held-out picture. Grades need both.
        tested = np.where(pairs.from_grades, first & second, first | second)
        training, test = problem.only(~first & ~second), problem.only(tested)
        w = None
        for index, c in enumerate(C_CHOICES):
            w = solve(training, c, w)
            right[index] += test.pairs.weights @ (test.pairs.signs * test.margins(w) > 0)
    best = np.array(C_CHOICES)[right == right.max()]
    return float(best[np.argmin(abs(np.log(best / _USUAL_C)))])


def _chosen_c(space: Space, judgements: Judgements) -> float:
    """Cross-validate C on the earlier answers, and again each time they grow by a quarter."""
    if len(judgements) < _FEWEST_TO_VALIDATE:
        return _USUAL_C
    used = _FEWEST_TO_VALIDATE
    while int(used * _GROWTH) <= len(judgements):
        used = int(used * _GROWTH)
    earlier = judgements[np.linspace(0, used - 1, min(used, _MOST_TO_VALIDATE)).astype(int)]
    found = space.cached(
        ("C", earlier.key), lambda: np.array(cross_validate(problem_of(space, earlier)[0]))
    )
    return float(found)


def _coordinates(examples: Examples) -> np.ndarray:
    return examples.points.coordinates
