"""Placing the line by hand. Pictures stay on their side of it, unless answered otherwise.

The search therefore keeps the ids of the matches. A `cutoff` that comes over REST is only a count.
"""

from dataclasses import replace

import numpy as np

from morelike.errors import Conflict
from morelike.kinds.sessions.search import Search
from morelike.kinds.sessions.session import Session
from morelike.teaching import editing
from morelike.teaching.listing import View, listed

_FILES = View(files=True)


def place_after_image(session: Session, image_id: int) -> None:
    ids = listed(session.fit, _FILES).ids
    if image_id not in ids:
        raise Conflict("That picture is not among the results any more. Reload the page.")
    place_after_count(session, ids.index(image_id) + 1)


def place_after_count(session: Session, files: int) -> int:
    """Returns how many files match. The line never parts a tile, nor overrules an answer."""
    search = session.fit.exactly()
    first = listed(search, _FILES, files).ids
    first += search.tile_of(first[-1]) if first else []
    return _place(session, replace(search, kept_ids=first, cutoff=None))


def place_at_score(session: Session, score: float) -> None:
    """For a saved model, whose cut-off was placed among other pictures."""
    search = session.fit.exactly()
    matching = replace(search.ranking, line=score).matching if search.catalog else None
    ids = [] if matching is None else search.ids_at(np.flatnonzero(matching)).tolist()
    _place(session, replace(search, kept_ids=ids))


def score_at_the_line(session: Session) -> float | None:
    """None unless the user has placed the cut-off."""
    if session.settings.cutoff is None:
        return None
    if (search := session.fit.exactly()).kept_ids is not None:
        search = replace(search, kept_ids=None, cutoff=listed(search, _FILES, 0).matching_files)
    return search.ranking.line


def _place(session: Session, search: Search) -> int:
    kept = listed(search, replace(_FILES, matches_only=True)).ids
    editing.change(session, {"cutoff": len(kept), "kept_ids": sorted(kept)})
    return len(kept)
