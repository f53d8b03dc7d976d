"""Makes each person who joins an open link a judge, with a code and a link of their own."""

import secrets

import sqlalchemy as sa

from morelike.judges import links
from morelike.judges.tables import Link
from morelike.names import LONGEST_NAME
from morelike.storage import link_secrets
from morelike.storage.database import count
from morelike.teaching import editing
from morelike.teaching.subject import AnySubject

_CODE_LENGTH = 5
_CODE_SIGNS = "23456789BCDFGHJKMNPQRSTVWXZ"  # No two look alike, and they spell no words.
_SHARED_TERMS = (
    "subject_id",
    "selection",
    "instructions",
    "questions",
    "overlap",
    "asks",
    "repeats",
)


def own_secret(open_secret: str, mark: str) -> str:
    """The secret of a judge's own link. `mark` is a random text that only their browser holds."""
    return link_secrets.digest_of(f"{open_secret} {mark}")


def has_room(subject: AnySubject, link: Link) -> bool:
    joined = count(subject.snapshot.db, sa.select(Link).where(Link.parent_id == link.id))
    return joined < (link.judges or 0)


def join(subject: AnySubject, link: Link, secret: str) -> None:
    """It makes no judge if the link is full, or if one has that secret already."""
    with editing.writable(subject) as current:
        if links.with_secret(current.snapshot, secret) or not has_room(current, link):
            return
        terms = {name: getattr(link, name) for name in _SHARED_TERMS}
        own = Link(**terms, parent_id=link.id, name=_new_name(current, link))
        # Only its digest is stored, since it is never shown to the owner.
        own.digest, own.sealed = link_secrets.digest_of(secret), ""
        current.snapshot.db.add(own)


def _new_name(subject: AnySubject, link: Link) -> str:
    taken = {each.name for each in links.every(subject)}
    while True:
        code = "".join(secrets.choice(_CODE_SIGNS) for _ in range(_CODE_LENGTH))
        if (name := f"{link.name[: LONGEST_NAME - _CODE_LENGTH - 1]} {code}") not in taken:
            return name
