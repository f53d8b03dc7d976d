"""Placing the line by hand. Pictures stay on their side of it, unless answered otherwise.

The search therefore keeps the ids of the matches. A `cutoff` that comes over REST is only a count.
"""

from dataclasses import replace

from morelike.errors import Conflict
from morelike.kinds.sessions.session import Session
from morelike.teaching import editing
from morelike.teaching.listing import View, listed

_FILES = View(lists="files")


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
    kept = listed(replace(search, kept_ids=first, cutoff=None), replace(_FILES, matches_only=True))
    editing.change(session, {"cutoff": len(kept.ids), "kept_ids": sorted(kept.ids)})
    return len(kept.ids)
