"""The tables that keep what sidecars held before morelike wrote them."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from morelike.library.tables import collection_key
from morelike.storage.database import IDS_NEVER_REUSED, Table, now


class Writing(Table):
    """One request to write sidecars."""

    __tablename__ = "sidecar_writings"
    __table_args__ = IDS_NEVER_REUSED

    collection_id: Mapped[int] = mapped_column(collection_key(), index=True)
    title: Mapped[str]  # Of the subject or the album.
    marks: Mapped[str]  # In words.
    created_at: Mapped[datetime] = mapped_column(default=now)
    undone: Mapped[bool] = mapped_column(default=False)


class WrittenSidecar(Table):
    """It is stored before the file is touched, so after a crash the file may still be as before."""

    __tablename__ = "written_sidecars"

    writing_id: Mapped[int] = mapped_column(
        sa.ForeignKey("sidecar_writings.id", ondelete="CASCADE"), index=True
    )
    path: Mapped[str]  # As an image's.
    picture: Mapped[str]  # The same.
    before: Mapped[bytes | None]  # None if there was no such file.
    before_mtime_ns: Mapped[int | None]
    digest: Mapped[str]  # The SHA-256 of what was written.
