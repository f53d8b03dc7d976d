"""The tables of answer links, and of the questions that they have shown."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from morelike.library.tables import image_key
from morelike.storage.database import IDS_NEVER_REUSED, Table, now
from morelike.teaching.tables import subject_key


class Link(Table):
    """A link is for one judge, unless it is open. Each who joins an open link gets one below it."""

    __tablename__ = "links"
    __table_args__ = IDS_NEVER_REUSED

    subject_id: Mapped[int] = mapped_column(subject_key(), index=True)
    name: Mapped[str]  # The annotator of its answers.
    instructions: Mapped[str]
    # The subject's when the link was made. It shows no other picture, whatever the subject does.
    selection: Mapped[dict[str, Any]] = mapped_column(sa.JSON, server_default="{}")
    questions: Mapped[int]  # How many it asks.
    overlap: Mapped[float]  # The share of them that someone else gets too.
    asks: Mapped[str] = mapped_column(nullable=True)  # The name of their shape.
    repeats: Mapped[int] = mapped_column(server_default="0")  # How many it shows a second time.
    judges: Mapped[int | None]  # For an open link, how many may join.
    parent_id: Mapped[int | None]  # The open link that this one's judge joined.
    # The secret in its address, in the two forms that storage/link_secrets.py describes.
    digest: Mapped[str] = mapped_column(unique=True)
    sealed: Mapped[str]
    revoked: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def is_open(self) -> bool:
        return self.judges is not None


class Asked(Table):
    """A question that a link was given. It may see and answer no others."""

    __tablename__ = "questions"
    __table_args__ = (sa.UniqueConstraint("link_id", "number"),)

    link_id: Mapped[int] = mapped_column(sa.ForeignKey("links.id", ondelete="CASCADE"))
    number: Mapped[int]  # From 1, within the link.
    left_id: Mapped[int] = mapped_column(image_key(), index=True)
    right_id: Mapped[int] = mapped_column(image_key(), index=True)  # The same, for a label.
    is_repeat: Mapped[bool] = mapped_column(server_default=sa.false())
