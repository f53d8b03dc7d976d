"""Adds and removes a session's constraints: more, less or as much of a quality as a picture."""

from morelike.errors import NotFound, TooLarge
from morelike.kinds.sessions.schemas import Constraint, Quality
from morelike.kinds.sessions.session import Session
from morelike.learning.relevance.constraints import Relation
from morelike.teaching import editing
from morelike.teaching.tables import next_number


def add(session: Session, quality: Quality, image_id: int, relation: Relation) -> Constraint:
    """A second constraint on one quality and image replaces the first."""
    with editing.writable(session) as current:
        current.require(quality)
        current.images([image_id])
        known = {(each.key, each.image_id): each for each in current.constraints}
        earlier = known.get((quality.key, image_id))
        most = session.snapshot.library.settings.max_constraints
        if earlier is None and len(known) >= most:
            raise TooLarge(f"A session takes up to {most} constraints. Remove one first.")
        id = earlier.id if earlier else next_number(current.snapshot.db, "constraint")
        level = earlier.level if earlier else None
        added = Constraint(
            id=id, image_id=image_id, relation=relation, level=level, **dict(quality)
        )
        known[quality.key, image_id] = added
        editing.store_changes(current, {"constraints": list(known.values())})
        return added


def remove(session: Session, constraint_id: int) -> None:
    with editing.writable(session) as current:
        kept = [each for each in current.constraints if each.id != constraint_id]
        if kept == current.constraints:
            raise NotFound(
                f"Session {session.id} has no constraint {constraint_id}. "
                "It may have been removed, or belong to another session."
            )
        editing.store_changes(current, {"constraints": kept})
