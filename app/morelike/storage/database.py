"""What all tables and queries have in common."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, TypeVar

import sqlalchemy as sa
from pydantic import AfterValidator
from sqlalchemy import orm

from morelike.errors import NotFound

Transaction = orm.Session
# A stored time in a reply, where it must say that it is UTC.
Moment = Annotated[datetime, AfterValidator(lambda moment: moment.replace(tzinfo=UTC))]
LARGEST_ID = 2**63 - 1
_MOST_ROWS = 2**31 - 1  # PostgreSQL is sent a limit or an offset in 32 bits.
_KEYS_A_QUERY = 5000
# Without this, SQLite hands out the id of a deleted row again.
IDS_NEVER_REUSED = {"sqlite_autoincrement": True}


class Table(orm.DeclarativeBase):
    # SQLite's INTEGER has 64 bits, and is the only type that can number its rows.
    type_annotation_map: ClassVar = {int: sa.BigInteger().with_variant(sa.Integer(), "sqlite")}
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True, sort_order=-1)

    @property
    def is_hidden(self) -> bool:
        """Users are not shown it, since it is still being put together, or has been removed."""
        return False

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__table__.columns.keys()}  # noqa: SIM118


_Row = TypeVar("_Row", bound=Table)
_Key = TypeVar("_Key")


def now() -> datetime:
    """UTC with no zone attached, as SQLite stores it."""
    return datetime.now(UTC).replace(tzinfo=None)


def in_utc(moment: datetime) -> str:
    return f"{moment.isoformat(timespec='seconds')}Z"


def fetch(db: Transaction, table: type[_Row], id: int, *options: Any) -> _Row:
    row = db.get(table, id, options=options) if 0 < id <= LARGEST_ID else None
    if row is None or row.is_hidden:
        raise NotFound(f"There is no {table.__name__.lower()} {id}. It may have been removed.")
    return row


def in_parts(keys: Sequence[_Key]) -> Iterator[Sequence[_Key]]:
    """Few enough at a time for an IN clause."""
    return (keys[start : start + _KEYS_A_QUERY] for start in range(0, len(keys), _KEYS_A_QUERY))


def count(db: Transaction, query: sa.Select[Any]) -> int:
    return db.scalars(sa.select(sa.func.count()).select_from(query.order_by(None).subquery())).one()


def stretch_of(
    db: Transaction, query: sa.Select[_Row], limit: int, offset: int
) -> tuple[int, Sequence[_Row]]:
    """How many rows there are, and some of them."""
    some = query.limit(min(limit, _MOST_ROWS)).offset(min(offset, _MOST_ROWS))
    return count(db, query), db.scalars(some).all()
