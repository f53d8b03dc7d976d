"""Making, finding and revoking answer links."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from morelike.errors import Conflict, NotFound, TooLarge, UserError
from morelike.names import checked_name
from morelike.storage.database import fetch
from morelike.teaching import editing
from morelike.teaching.snapshot import Snapshot
from morelike.teaching.subject import AnySubject, subject_of
from morelike.teaching.tables import SubjectRecord
from morelike.teaching.team.tables import Link

MOST_QUESTIONS = 10_000


@dataclass(frozen=True)
class Terms:
    name: str
    instructions: str = ""
    questions: int = 100
    overlap: float = 0.2


def make(subject: AnySubject, terms: Terms) -> Link:
    link = Link(**asdict(terms), subject_id=subject.record.id, secret=secrets.token_urlsafe(24))
    link.name, longest = checked_name(terms.name), subject.snapshot.library.settings.max_text_length
    if len(terms.instructions) > longest:
        raise TooLarge(f"The instructions have more than {longest:,} characters. Shorten them.")
    if not 1 <= terms.questions <= MOST_QUESTIONS:
        raise UserError(f"A link asks from 1 to {MOST_QUESTIONS:,} questions.")
    if subject.collection.folder is None:
        raise Conflict(
            "These vectors have no pictures to show a colleague. Add them with “morelike "
            "import --update --root”."
        )
    with editing.writable(subject) as current:
        if any(other.name == link.name and not other.revoked for other in listed(current)):
            raise Conflict(f"{link.name} has a link already. Revoke it, or give another name.")
        current.snapshot.db.add(link)
    return link


def listed(subject: AnySubject) -> Sequence[Link]:
    query = sa.select(Link).where(Link.subject_id == subject.record.id).order_by(Link.id)
    return subject.snapshot.db.scalars(query).all()


def revoke(snapshot: Snapshot, link_id: int) -> AnySubject:
    """Gives the link's subject, which keeps the answers that came by it."""
    with snapshot.writing() as current:
        link = fetch(current.db, Link, link_id)
        link.revoked = True
        return _subject(current, link)


def opened_by(snapshot: Snapshot, secret: str) -> tuple[AnySubject, Link]:
    link = snapshot.db.scalar(sa.select(Link).where(Link.secret == secret.replace("\0", " ")))
    if link is None or link.revoked:
        raise NotFound("This link is not known, or has been revoked. Ask its sender for a new one.")
    return _subject(snapshot, link), link


def _subject(snapshot: Snapshot, link: Link) -> AnySubject:
    return subject_of(snapshot, fetch(snapshot.db, SubjectRecord, link.subject_id))
