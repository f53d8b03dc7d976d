"""Answers as a log: a changed answer is a new row, so that undoing it brings the old one back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from morelike.storage.database import Table, Transaction, now


class Entry(Table):
    __abstract__ = True

    annotator: Mapped[str | None]
    step: Mapped[int]  # Answers that were given together share a step, and are undone together.
    created_at: Mapped[datetime] = mapped_column(default=now)


_Entry = TypeVar("_Entry", bound=Entry)


@dataclass(frozen=True)
class AnswerLog(Generic[_Entry]):
    """The answers of one session or attribute."""

    db: Transaction
    table: type[_Entry]
    owned: sa.ColumnElement[bool]
    question: tuple[Any, ...]  # The columns that say what was asked.

    def standing(self) -> list[_Entry]:
        """Each annotator's latest answer to each question, oldest first."""
        table = self.table
        latest = sa.select(sa.func.max(table.id)).where(self.owned)
        latest = latest.group_by(*self.question, table.annotator)
        return list(
            self.db.scalars(sa.select(table).where(table.id.in_(latest)).order_by(table.id))
        )

    def next_step(self) -> int:
        return 1 + (self.db.scalar(sa.select(sa.func.max(self.table.step)).where(self.owned)) or 0)

    def forget(self, annotator: str | None, *question: int) -> None:
        matches = (column == value for column, value in zip(self.question, question, strict=True))
        self.db.execute(sa.delete(self.table).where(self._given_by(annotator), *matches))

    def undo(self, annotator: str | None) -> list[_Entry]:
        """Take back the annotator's last step, and give its answers."""
        table, theirs = self.table, self._given_by(annotator)
        step = self.db.scalar(sa.select(sa.func.max(table.step)).where(theirs))
        undone = list(
            self.db.scalars(sa.select(table).where(theirs, table.step == step).order_by(table.id))
        )
        self.db.execute(sa.delete(table).where(theirs, table.step == step))
        return undone

    def _given_by(self, annotator: str | None) -> sa.ColumnElement[bool]:
        return self.owned & (self.table.annotator == annotator)
