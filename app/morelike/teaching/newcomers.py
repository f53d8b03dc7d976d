"""The pictures that have come to a live album since it was made, and that nobody has judged."""

import numpy as np

from morelike.library import images
from morelike.library.stacks import exposures, identical
from morelike.library.tables import Album
from morelike.selection import resolving
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Following
from morelike.teaching.subject import owner_of


def newcomers(snapshot: Snapshot, album: Album) -> list[int]:
    """One file of each picture, in the album's order. A copy of a known picture is not new."""
    db, collection = snapshot.db, snapshot.collection(album.collection_id)
    if (following := Following.of(album)) is None:
        return []
    added = images.added_since(db, collection.id, album.created_at)
    subject = owner_of(snapshot, following.source)
    if len(added) == 0 or subject is None or (catalog := snapshot.catalog(collection)) is None:
        return []
    members = resolving.members(snapshot, album.id)
    answered = [a.left_id for a in subject.heeded if not a.is_pair and a.value is not None]
    known = [*members[~np.isin(members, added)], *answered, *following.verdicts]
    is_new = identical.whose_answer(catalog, known) == identical.UNANSWERED
    is_new &= catalog.mask_of(added)
    offered = np.array([*members, *subject.held_back_from(following.source, added)], int)
    ids = offered[np.isin(offered, catalog.ids[is_new])].tolist()
    return [*dict.fromkeys(exposures.shown_ids(db, collection.id, ids))]
