"""The SQLite database: its migrations and its transactions."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import orm

from morelike.errors import Conflict, NotFound, Unavailable
from morelike.resources import MIGRATIONS

Transaction = orm.Session
LARGEST_ID = 2**63 - 1
_KEYS_A_QUERY = 5000
# Without this, SQLite hands out the id of a deleted row again.
IDS_NEVER_REUSED = {"sqlite_autoincrement": True}


class Table(orm.DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True, sort_order=-1)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__table__.columns.keys()}  # noqa: SIM118

    def update(self, columns: Mapping[str, object]) -> None:
        for name, value in columns.items():
            setattr(self, name, value)


_Row = TypeVar("_Row", bound=Table)
_Key = TypeVar("_Key")


def now() -> datetime:
    """UTC with no zone attached, as SQLite stores it."""
    return datetime.now(UTC).replace(tzinfo=None)


def in_utc(moment: datetime) -> str:
    return f"{moment.isoformat(timespec='seconds')}Z"


def fetch(db: Transaction, table: type[_Row], id: int) -> _Row:
    row = db.get(table, id) if 0 < id <= LARGEST_ID else None
    if row is None:
        raise NotFound(f"There is no {table.__name__.lower()} {id}. It may have been removed.")
    return row


def in_parts(keys: Sequence[_Key]) -> Iterator[Sequence[_Key]]:
    """Few enough at a time for an IN clause."""
    return (keys[start : start + _KEYS_A_QUERY] for start in range(0, len(keys), _KEYS_A_QUERY))


def count(db: Transaction, query: sa.Select[Any]) -> int:
    return db.scalars(sa.select(sa.func.count()).select_from(query.order_by(None).subquery())).one()


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        url = sa.URL.create("sqlite", database=str(path))
        self._engine = sa.create_engine(url, connect_args={"timeout": 30}, max_overflow=-1)
        sa.event.listen(self._engine, "connect", _configure)
        # Threads wait here in turn; SQLite's own waiting polls, and can starve one of them.
        self._writer = threading.Lock()
        with self._explaining_faults(), FileLock(path.with_suffix(".lock")):
            self._migrate()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view. Rows stay readable after the block."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All or nothing, and on the disk when the block ends."""
        with self._writer, self._transaction("BEGIN IMMEDIATE") as db:
            yield db
            db.commit()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        with self._explaining_faults(), Transaction(self._engine, expire_on_commit=False) as db:
            db.connection().exec_driver_sql(begin)
            yield db

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError):
            raise  # These are bugs, which no user can mend.
        except sa.exc.DatabaseError as error:
            raise Unavailable(
                f"The database {self._path} cannot be used: {error.orig}. Check that its disk "
                "has room and can be written to, then try again."
            ) from error

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        with self._engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
            if current == known[0]:
                return
            if current is not None and current not in known:
                raise Conflict(
                    f"{self._path} was written by a newer morelike. Upgrade morelike, or choose "
                    "another folder with --data-dir."
                )
            # With foreign keys on, rebuilding a table would delete the rows that refer to it.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            connection.commit()
        self._engine.dispose()  # The next connection has foreign keys on again.


def _configure(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # We say BEGIN ourselves.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
