import numpy as np

from morelike.learning.ordering.judgements import Judgements
from morelike.learning.ordering.ranker import NO_ROWS, Round
from tests.learning.support import blobs, space_of

VECTORS, CLASSES = blobs()
SPACE = space_of(VECTORS)


def judgements_of(pairs=(), graded=(), levels=CLASSES, hint=None):
    """True answers about some pairs of rows, and true grades of some rows."""
    rows = np.array([*pairs, *((row, row) for row in graded)], int).reshape(-1, 2)
    values = [np.sign(levels[a] - levels[b]) for a, b in pairs] + [levels[r] + 1 for r in graded]
    return Judgements(rows, np.array(values, float), np.ones(len(rows)), hint)


def round_of(learner, judgements, space=SPACE, batch_size=5, backup=NO_ROWS):
    rows, grades = judgements.rows, judgements.is_grade
    ranker = learner(space, judgements, None)
    return Round(
        space, judgements, ranker, space.live, rows[grades, 0], rows[~grades], backup, batch_size, 0
    )
