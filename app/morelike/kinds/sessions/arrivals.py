"""Pictures that arrived after a search was taught, and whose side of the cut-off is in doubt."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from morelike.kinds.sessions.search import Search
from morelike.library import images
from morelike.library.vectors.catalog import Ids
from morelike.teaching.answers import Answer
from morelike.teaching.ranking import KEPT, OPEN

# Answers. Over fewer, a lull passes for the end while a whole group of matches is still unfound.
# Once so many have followed a picture's arrival, they speak for it as for any other.
OVER = 30
_NEAR = 0.6  # In scores, of which a yes has about 1 and a no about −1.


def near_the_cutoff(search: Search, answers: Sequence[Answer], begun: datetime) -> list[int]:
    """The ids of the unanswered ones, the nearest first."""
    if not answers or search.catalog is None or not search.model.has_boundary:
        return []
    since = max(begun, answers[-OVER:][0].created_at)
    if len(added := images.added_since(search.snapshot.db, search.collection.id, since)) == 0:
        return []
    at, margins = _margins(search, np.setdiff1d(added, [*search.votes]))
    is_near = (abs(margins) < _NEAR) | ((margins > 0) & (search.kept_ids is not None))
    return search.ids_at(at[is_near][np.argsort(abs(margins[is_near]), kind="stable")]).tolist()


def held_back(search: Search, added: Ids) -> list[int]:
    """Those that would match, but that go below a cut-off that was placed by hand."""
    if search.kept_ids is None or search.catalog is None:
        return []
    at, margins = _margins(search, added)
    order = np.argsort(-margins, kind="stable")
    return search.ids_at(at[order][margins[order] > 0]).tolist()


def _margins(search: Search, ids: Ids) -> tuple[np.ndarray, np.ndarray]:
    """The ranking's indices of the open ones among them, and how far above the line each is."""
    assert search.catalog is not None
    scores, ranking = search.scores[search.listed_rows], search.ranking
    line = 0.0 if search.model.has_boundary else np.inf
    if search.kept_ids is not None:
        line = scores[ranking.tiers == KEPT].min(initial=line)
    elif search.cutoff is not None and ranking.matching is not None:
        line = scores[ranking.matching & (search.groups == OPEN)].min(initial=np.inf)
    is_open = (search.groups == OPEN) & (ranking.tiers == OPEN) & search.meets_constraints
    at = np.flatnonzero(search.catalog.mask_of(ids)[search.catalog.listed] & is_open)
    at = at[~search.follows[at]]
    return at, scores[at] - line
