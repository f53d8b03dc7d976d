"""Making, finding and revoking answer links."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from morelike.errors import Conflict, NotFound, TooLarge, UserError
from morelike.judges.tables import Link
from morelike.names import checked_name
from morelike.selection.resolving import sources_of
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection
from morelike.storage import link_secrets
from morelike.storage.database import fetch
from morelike.teaching import editing
from morelike.teaching.subject import AnySubject, kinds_in
from morelike.teaching.tables import SubjectRecord

MOST_QUESTIONS = 10_000
MOST_JUDGES = 1000


@dataclass(frozen=True)
class Terms:
    name: str
    instructions: str = ""
    questions: int = 100
    overlap: float = 0.2
    asks: str | None = None
    repeats: int = 0
    judges: int | None = None


def usual_questions(subject: AnySubject, judges: int | None) -> int:
    return min(subject.planned_questions(judges or 1) or Terms.questions, MOST_QUESTIONS)


def make(subject: AnySubject, terms: Terms) -> Link:
    library, secret = subject.snapshot.library, link_secrets.new_secret()
    link = Link(
        **asdict(terms), subject_id=subject.record.id, digest=link_secrets.digest_of(secret)
    )
    link.name, longest = checked_name(terms.name), library.settings.max_text_length
    if len(terms.instructions) > longest:
        raise TooLarge(f"The instructions have more than {longest:,} characters. Shorten them.")
    if not 1 <= terms.questions <= MOST_QUESTIONS:
        raise UserError(f"A link asks from 1 to {MOST_QUESTIONS:,} questions.")
    if not 0 <= terms.repeats <= terms.questions // 2:
        raise UserError(
            f"Up to half of the questions can be repeated, which is {terms.questions // 2:,}. Ask "
            "for fewer repeats, or more questions."
        )
    if terms.judges is not None and not 1 <= terms.judges <= MOST_JUDGES:
        raise UserError(f"An open link takes from 1 to {MOST_JUDGES:,} judges.")
    link.asks = subject.shape_named(terms.asks).name
    if subject.collection.folder is None:
        raise Conflict(
            "These vectors have no pictures to show a colleague. Add them with “morelike "
            "import --update --root”."
        )
    link.selection = _as_chosen(subject).model_dump(mode="json")
    with editing.writable(subject) as current:
        if any(other.name == link.name for other in live(current)):
            raise Conflict(f"{link.name} has a link already. Revoke it, or give another name.")
        link.sealed = link_secrets.encrypt(library.database.folder, secret)
        current.snapshot.db.add(link)
        current.record.is_look_up = False
    return link


def _as_chosen(subject: AnySubject) -> Selection:
    """Another subject's list changes with its answers, so a link takes that as it is now."""
    if not sources_of(subject.snapshot, subject.selection):
        return subject.selection
    ids = [] if (catalog := subject.catalog) is None else catalog.ids[catalog.listed].tolist()
    return Selection(collection_id=subject.collection_id, source=ids)


def secret_of(subject: AnySubject, link: Link) -> str | None:
    """None if the data folder has lost its key. The link works all the same."""
    return link_secrets.decrypt(subject.snapshot.library.database.folder, link.sealed)


def every(subject: AnySubject) -> Sequence[Link]:
    query = sa.select(Link).where(Link.subject_id == subject.record.id).order_by(Link.id)
    return subject.snapshot.db.scalars(query).all()


def listed(subject: AnySubject) -> list[Link]:
    """Those that the owner made."""
    return [link for link in every(subject) if link.parent_id is None]


def live(subject: AnySubject) -> list[Link]:
    found = every(subject)
    revoked = {link.id for link in found if link.revoked}
    return [link for link in found if revoked.isdisjoint((link.id, link.parent_id))]


def revoke(snapshot: Snapshot, link_id: int) -> AnySubject:
    """Gives the link's subject, which keeps the answers that came by it."""
    with snapshot.writing() as current:
        link = fetch(current.db, Link, link_id)
        link.revoked = True
        return _subject(current, link)


def opened_by(
    snapshot: Snapshot, secret: str, is_open: bool | None = False
) -> tuple[AnySubject, Link]:
    """`is_open` says which sort of link is wanted. None takes both."""
    if (link := with_secret(snapshot, secret)) and is_open in (None, link.is_open):
        made = fetch(snapshot.db, Link, link.parent_id or link.id)
        if not link.revoked and not made.revoked:
            return _subject(snapshot, link).within(Selection.model_validate(link.selection)), link
    raise NotFound("This link is not known, or has been revoked. Ask its sender for a new one.")


def with_secret(snapshot: Snapshot, secret: str) -> Link | None:
    return snapshot.db.scalar(sa.select(Link).where(Link.digest == link_secrets.digest_of(secret)))


def _subject(snapshot: Snapshot, link: Link) -> AnySubject:
    record = fetch(snapshot.db, SubjectRecord, link.subject_id)
    return kinds_in(snapshot)[record.kind].open(snapshot, record.number)
