"""The browsers that are signed in. They are in the database, so that all processes agree."""

import hmac
import secrets
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from morelike.storage.database import Table, Transaction, now

LIFETIME = timedelta(days=30)


class SignIn(Table):
    __tablename__ = "sign_ins"

    mark: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime]


def begin(db: Transaction, token: str) -> str:
    """Gives the browser's cookie."""
    db.execute(sa.delete(SignIn).where(SignIn.expires_at <= now()))
    cookie = secrets.token_urlsafe(32)
    db.add(SignIn(mark=_mark(token, cookie), expires_at=now() + LIFETIME))
    return cookie


def holds(db: Transaction, token: str, cookie: str) -> bool:
    expiry = db.scalar(sa.select(SignIn.expires_at).where(SignIn.mark == _mark(token, cookie)))
    return expiry is not None and expiry > now()


def end(db: Transaction, token: str, cookie: str) -> None:
    db.execute(sa.delete(SignIn).where(SignIn.mark == _mark(token, cookie)))


def _mark(token: str, cookie: str) -> str:
    """It reveals neither of the two, and under a new token no cookie has its old mark."""
    return hmac.new(token.encode(), cookie.encode(), "sha256").hexdigest()
