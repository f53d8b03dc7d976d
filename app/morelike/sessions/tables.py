"""The tables of sessions and their labels."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from morelike.library.tables import collection_key
from morelike.storage.database import IDS_NEVER_REUSED, Table, now


class Session(Table):
    __tablename__ = "sessions"
    __table_args__ = IDS_NEVER_REUSED

    collection_id: Mapped[int] = mapped_column(collection_key(), index=True)
    name: Mapped[str | None]
    image_ids: Mapped[list[int]] = mapped_column(sa.JSON)
    upload_ids: Mapped[list[int]] = mapped_column(sa.JSON)
    text: Mapped[str | None]
    text_cut: Mapped[bool] = mapped_column(default=False)
    learner: Mapped[str]
    selector: Mapped[str]
    batch_size: Mapped[int]
    seed: Mapped[int] = mapped_column(sa.BigInteger)
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now)


class Label(Table):
    """One answer. A changed answer is a new row, so that undoing it brings the old one back."""

    __tablename__ = "labels"
    __table_args__ = IDS_NEVER_REUSED

    session_id: Mapped[int] = mapped_column(
        sa.ForeignKey("sessions.id", ondelete="CASCADE"), index=True
    )
    image_id: Mapped[int] = mapped_column(
        sa.ForeignKey("images.id", ondelete="CASCADE"), index=True
    )
    relevant: Mapped[bool | None]  # None is a skip.
    annotator: Mapped[str | None]
    step: Mapped[int]  # Answers that were given together share a step, and are undone together.
    created_at: Mapped[datetime] = mapped_column(default=now)
