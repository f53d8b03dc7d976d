"""Making, finding and revoking answer links."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from morelike.collections.tables import Collection
from morelike.errors import Conflict, NotFound, TooLarge, UserError
from morelike.index.library import Library
from morelike.names import checked_name
from morelike.storage.database import Transaction, fetch
from morelike.teaching.attributes.tables import Attribute
from morelike.teaching.options import Taught
from morelike.teaching.sessions.tables import Session
from morelike.teaching.team.subjects import Kind
from morelike.teaching.team.tables import Link

MOST_QUESTIONS = 10_000


@dataclass(frozen=True)
class Terms:
    name: str
    instructions: str = ""
    questions: int = 100
    overlap: float = 0.2


def make(library: Library, kind: Kind, id: int, terms: Terms) -> Link:
    link = Link(**asdict(terms), secret=secrets.token_urlsafe(24))
    link.name, longest = checked_name(terms.name), library.settings.max_text_length
    if len(terms.instructions) > longest:
        raise TooLarge(f"The instructions have more than {longest:,} characters. Shorten them.")
    if not 1 <= terms.questions <= MOST_QUESTIONS:
        raise UserError(f"A link asks from 1 to {MOST_QUESTIONS:,} questions.")
    with library.database.write() as db:
        if fetch(db, Collection, taught(db, kind, id).collection_id).folder is None:
            raise Conflict(
                "These vectors have no pictures to show a colleague. Add them with “morelike "
                "import --update --root”."
            )
        if any(other.name == link.name and not other.revoked for other in _of(db, kind, id)):
            raise Conflict(f"{link.name} has a link already. Revoke it, or give another name.")
        link.update({"session_id" if kind == "sessions" else "attribute_id": id})
        db.add(link)
    return link


def listed(library: Library, kind: Kind, id: int) -> Sequence[Link]:
    with library.database.read() as db:
        return _of(db, kind, id)


def revoke(library: Library, link_id: int) -> Link:
    """Its answers stay."""
    with library.database.write() as db:
        link = fetch(db, Link, link_id)
        link.revoked = True
        return link


def opened_by(library: Library, secret: str) -> Link:
    with library.database.read() as db:
        link = db.scalar(sa.select(Link).where(Link.secret == secret.replace("\0", " ")))
    if link is None or link.revoked:
        raise NotFound("This link is not known, or has been revoked. Ask its sender for a new one.")
    return link


def taught(db: Transaction, kind: Kind, id: int) -> Taught:
    return fetch(db, Session, id) if kind == "sessions" else fetch(db, Attribute, id)


def _of(db: Transaction, kind: Kind, id: int) -> Sequence[Link]:
    taught(db, kind, id)
    column = Link.session_id if kind == "sessions" else Link.attribute_id
    return db.scalars(sa.select(Link).where(column == id).order_by(Link.id)).all()
