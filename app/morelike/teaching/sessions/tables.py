"""The tables of sessions and their labels."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from morelike.collections.tables import image_key
from morelike.learning.relevance.constraints import Relation
from morelike.storage.answer_log import AnswerLog, Entry
from morelike.storage.database import IDS_NEVER_REUSED, Table, Transaction
from morelike.teaching.attributes.tables import attribute_key
from morelike.teaching.options import Taught


class Session(Taught):
    __tablename__ = "sessions"
    __table_args__ = IDS_NEVER_REUSED

    image_ids: Mapped[list[int]] = mapped_column(sa.JSON)
    upload_ids: Mapped[list[int]] = mapped_column(sa.JSON)
    text: Mapped[str | None]
    text_cut: Mapped[bool] = mapped_column(default=False)
    sort_attribute_id: Mapped[int | None] = mapped_column(
        sa.ForeignKey("attributes.id", ondelete="SET NULL")
    )
    sort_descending: Mapped[bool] = mapped_column(default=True)
    filters: Mapped[dict[str, Any]] = mapped_column(sa.JSON, default=dict)
    fold: Mapped[bool] = mapped_column(default=False)  # Near-duplicates share a tile.
    cutoff: Mapped[int | None]  # The user's own count of matches.
    check: Mapped[dict[str, Any] | None] = mapped_column(sa.JSON(none_as_null=True))


def session_key() -> sa.ForeignKey:
    return sa.ForeignKey("sessions.id", ondelete="CASCADE")


class Label(Entry):
    __tablename__ = "labels"
    __table_args__ = IDS_NEVER_REUSED

    session_id: Mapped[int] = mapped_column(session_key(), index=True)
    image_id: Mapped[int] = mapped_column(image_key(), index=True)
    relevant: Mapped[bool | None]  # None is a skip.


class Constraint(Table):
    __tablename__ = "constraints"
    __table_args__ = IDS_NEVER_REUSED

    session_id: Mapped[int] = mapped_column(session_key(), index=True)
    attribute_id: Mapped[int] = mapped_column(attribute_key(), index=True)
    image_id: Mapped[int] = mapped_column(image_key(), index=True)
    relation: Mapped[Relation] = mapped_column(sa.String)


def log_of(db: Transaction, session_id: int) -> AnswerLog[Label]:
    return AnswerLog(db, Label, Label.session_id == session_id, (Label.image_id,))


def constraints_of(db: Transaction, session_id: int) -> Sequence[Constraint]:
    query = sa.select(Constraint).where(Constraint.session_id == session_id)
    return db.scalars(query.order_by(Constraint.id)).all()
