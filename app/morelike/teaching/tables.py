"""The tables that all kinds of subject share. history.py says what their records mean."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from morelike.library.tables import collection_key, image_key
from morelike.storage.database import Table, Transaction, now


def subject_key() -> sa.ForeignKey:
    return sa.ForeignKey("subjects.id", ondelete="CASCADE")


class SubjectRecord(Table):
    __tablename__ = "subjects"
    __table_args__ = (sa.UniqueConstraint("kind", "number"),)

    kind: Mapped[str]
    number: Mapped[int]  # The id that users see. Each kind counts from 1.
    collection_id: Mapped[int] = mapped_column(collection_key(), index=True)
    # It has never had a name, an answer or a link, so pages do not list it.
    is_look_up: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now)


class StepRecord(Table):
    __tablename__ = "steps"

    subject_id: Mapped[int] = mapped_column(subject_key(), index=True)
    action: Mapped[str]
    actor: Mapped[str | None]
    settings: Mapped[dict[str, Any] | None] = mapped_column(sa.JSON(none_as_null=True))
    target_id: Mapped[int | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class AnswerRecord(Table):
    __tablename__ = "answers"

    step_id: Mapped[int] = mapped_column(sa.ForeignKey("steps.id", ondelete="CASCADE"), index=True)
    left_id: Mapped[int] = mapped_column(image_key(), index=True)
    right_id: Mapped[int] = mapped_column(image_key(), index=True)
    value: Mapped[int | None]
    annotator: Mapped[str | None]
    withdrawn: Mapped[bool]
    notes: Mapped[dict[str, Any] | None] = mapped_column(sa.JSON(none_as_null=True))
    created_at: Mapped[datetime]
    seconds: Mapped[float | None]
    is_repeat: Mapped[bool] = mapped_column(server_default=sa.false())


class Counter(Table):
    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(unique=True)
    last: Mapped[int]


def next_number(db: Transaction, name: str) -> int:
    """An id that has never been given out under that name, not even to something since removed."""
    counter = db.scalar(sa.select(Counter).where(Counter.name == name))
    db.add(counter := counter or Counter(name=name, last=0))
    counter.last += 1
    return counter.last
