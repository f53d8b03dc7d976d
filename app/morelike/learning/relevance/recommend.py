"""Baselines from a vector database: the two rules of Qdrant's recommend API, using cosines."""

import numpy as np

from morelike.learning.geometry.space import Space
from morelike.learning.geometry.structure import Points, to_unit_length
from morelike.learning.relevance.feedback import Feedback, Model


def average_vector(space: Space, feedback: Feedback) -> Model:
    """Similarity to 2 · mean(yes) − mean(no)."""
    yes, no = _examples(space, feedback)
    query = yes.mean(axis=0) if len(no) == 0 else 2 * yes.mean(axis=0) - no.mean(axis=0)
    return Model(_directions(space) @ to_unit_length(query[None])[0], has_boundary=False)


def best_score(space: Space, feedback: Feedback) -> Model:
    """Rank by similarity to the nearest yes. Those nearer to a no follow, the farthest first."""
    yes, no = (
        (_directions(space) @ examples.T).max(axis=1, initial=-1)
        for examples in _examples(space, feedback)
    )
    return Model(np.where(yes > no, _squash(yes), -_squash(no)), has_boundary=False)


def _squash(x: np.ndarray) -> np.ndarray:
    return (x / (1 + abs(x)) + 1) / 2


def _examples(space: Space, feedback: Feedback) -> tuple[np.ndarray, np.ndarray]:
    examples, votes = feedback.examples(space)
    directions = _uncentred(space, examples.points)
    words = [] if feedback.words is None else [feedback.words[None]]
    return np.concatenate([directions[votes > 0], *words]), directions[votes < 0]


def _directions(space: Space) -> np.ndarray:
    return space.cached("directions", lambda: space.each_row(lambda p: _uncentred(space, p)))


def _uncentred(space: Space, points: Points) -> np.ndarray:
    centre = space.structure.mean / space.structure.scale
    return to_unit_length(points.coordinates[:, : len(centre)] + centre.astype(np.float32))
