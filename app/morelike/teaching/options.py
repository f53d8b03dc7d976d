"""The options that sessions and attributes have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from morelike.collections.tables import collection_key
from morelike.errors import UserError, check_choice
from morelike.names import checked_name
from morelike.settings import Settings
from morelike.storage.database import Table, Transaction, now, stretch_of


class Taught(Table):
    """Something that answers teach: a session or an attribute."""

    __abstract__ = True

    collection_id: Mapped[int] = mapped_column(collection_key(), index=True)
    name: Mapped[str | None]
    learner: Mapped[str]
    selector: Mapped[str]
    batch_size: Mapped[int]
    seed: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now)


_Taught = TypeVar("_Taught", bound=Taught)


@dataclass(frozen=True)
class Options:
    """None leaves an option at its default, or as it is."""

    name: str | None = None
    learner: str | None = None
    selector: str | None = None
    batch_size: int | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Choices:
    selectors: Mapping[str, object]
    default_selectors: Mapping[str, str]  # By learner.
    batch_size: int

    def begin(self, settings: Settings, taught: Taught, options: Options) -> None:
        taught.learner, taught.selector, taught.seed = "auto", "auto", 0
        taught.batch_size = min(self.batch_size, settings.max_batch_size)
        self.apply(settings, taught, options)

    def apply(self, settings: Settings, taught: Taught, options: Options) -> None:
        if options.name is not None:
            taught.name = checked_name(options.name)
        if options.seed is not None:
            taught.seed = options.seed
        if options.batch_size is not None:
            taught.batch_size = settings.checked_batch_size(options.batch_size)
        if options.learner is not None:
            check_choice("learner", options.learner, self.default_selectors)
            if taught.selector == self.default_selectors[taught.learner]:
                taught.selector = self.default_selectors[options.learner]
            taught.learner = options.learner
        if options.selector is not None:
            taught.selector = check_choice("selector", options.selector, self.selectors)
        if taught.selector == "auto" and taught.learner != "auto":
            raise UserError("The auto selector needs the auto learner. Change one of the two.")
        taught.updated_at = now()


def most_recent(
    db: Transaction, table: type[_Taught], limit: int, offset: int, collection_id: int | None
) -> tuple[int, Sequence[_Taught]]:
    query = sa.select(table).order_by(table.updated_at.desc(), table.id.desc())
    if collection_id is not None:
        query = query.where(table.collection_id == collection_id)
    return stretch_of(db, query, limit, offset)
