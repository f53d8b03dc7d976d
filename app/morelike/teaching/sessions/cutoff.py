"""Placing the line by hand. Pictures stay on their side of it, unless answered otherwise.

The search therefore keeps the ids of the matches. A `cutoff` that comes over REST is only a count.
"""

import numpy as np

from morelike.collections import lookup
from morelike.errors import Conflict
from morelike.teaching import editing
from morelike.teaching.sessions.search import Search
from morelike.teaching.sessions.session import Session


def place_after_image(session: Session, image_id: int) -> None:
    search = _exact_search(session)
    ids = search.ids_at(np.arange(len(search.listed_rows)))
    if image_id not in ids:
        raise Conflict("That picture is not among the results any more. Reload the page.")
    _place(session, search, int(np.searchsorted(ids, image_id)))


def place_after_count(session: Session, files: int) -> None:
    search = _exact_search(session)
    first = search.ranking.first(files)
    _place(session, search, int(first[-1]) if len(first) else None)


def _exact_search(session: Session) -> Search:
    if session.fit.whole is None:
        raise lookup.nothing_to_search(session.collection)
    return session.fit.exactly()


def _place(session: Session, search: Search, last: int | None) -> None:
    kept = search.ids_at(np.flatnonzero(search.ranking.down_to(last))).tolist()
    editing.change(session, {"cutoff": len(kept), "kept_ids": kept})
