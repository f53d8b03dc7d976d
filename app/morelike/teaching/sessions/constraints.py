"""A session's use of attributes: its constraints, its sorting, and scales started from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from morelike.collections import images
from morelike.errors import NotFound, TooLarge, UserError
from morelike.index.library import Library
from morelike.learning.relevance.constraints import Relation
from morelike.storage.database import Transaction, fetch, now
from morelike.teaching.attributes import operations as attributes
from morelike.teaching.attributes.tables import Attribute
from morelike.teaching.sessions.search import open_search
from morelike.teaching.sessions.tables import Constraint, Session, constraints_of


def add(
    library: Library, session_id: int, attribute_id: int, image_id: int, relation: Relation
) -> Constraint:
    """A second constraint on one attribute and image replaces the first."""
    with library.database.write() as db:
        session = fetch(db, Session, session_id)
        attributes.of_collection(db, session.collection_id, attribute_id)
        images.with_ids(db, session.collection_id, [image_id])
        known = {(c.attribute_id, c.image_id): c for c in constraints_of(db, session_id)}
        constraint = known.get((attribute_id, image_id))
        if constraint is None:
            if len(known) >= (most := library.settings.max_constraints):
                raise TooLarge(f"A session takes up to {most} constraints. Remove one first.")
            constraint = Constraint(
                session_id=session_id, attribute_id=attribute_id, image_id=image_id
            )
            db.add(constraint)
        constraint.relation, session.updated_at = relation, now()
        return constraint


def listed(library: Library, session_id: int) -> Sequence[Constraint]:
    with library.database.read() as db:
        fetch(db, Session, session_id)
        return constraints_of(db, session_id)


def remove(library: Library, session_id: int, constraint_id: int) -> None:
    with library.database.write() as db:
        fetch(db, Session, session_id).updated_at = now()
        constraint = fetch(db, Constraint, constraint_id)
        if constraint.session_id != session_id:
            raise NotFound(f"Constraint {constraint_id} belongs to another session.")
        db.delete(constraint)


@dataclass(frozen=True)
class SessionOrigins:
    """The sessions' side of morelike.teaching.attributes.origin.Origins."""

    library: Library

    def adopt(self, db: Transaction, attribute: Attribute) -> None:
        session = db.get(Session, attribute.session_id)
        if session is None or session.collection_id != attribute.collection_id:
            cause = "does not exist" if session is None else "belongs to another collection"
            raise UserError(
                f"Session {attribute.session_id} {cause}. "
                f"Use one of collection {attribute.collection_id}."
            )
        session.sort_attribute_id, session.sort_descending = attribute.id, True

    def best_results(self, session_id: int) -> list[int]:
        return open_search(self.library, session_id).best_results()
