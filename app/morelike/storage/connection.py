"""The database, SQLite or PostgreSQL: its migrations and its transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from morelike.errors import Conflict, Unavailable, UserError
from morelike.resources import MIGRATIONS
from morelike.storage import database_id
from morelike.storage.database import Transaction
from morelike.storage.postgres import Postgres


class _Sqlite:
    begin_reading = "BEGIN"
    begin_writing = "BEGIN IMMEDIATE"
    choose_another = "choose another folder with --data-dir"
    # A migration may remove a secret, so nothing deleted may stay in the file or in its log.
    before_migrating: tuple[str, ...] = (
        "VACUUM",
        "PRAGMA secure_delete=ON",
        "PRAGMA foreign_keys=OFF",  # Else rebuilding a table deletes the records that refer to it.
    )
    after_migrating: tuple[str, ...] = ("PRAGMA wal_checkpoint(TRUNCATE)",)

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        url = sa.URL.create("sqlite", database=str(path))
        self.engine = sa.create_engine(url, connect_args={"timeout": 30}, max_overflow=-1)
        sa.event.listen(self.engine, "connect", self._configure)

    @staticmethod
    def way_out(_reason: str) -> str:
        return "Check that its disk has room and can be written to"

    @staticmethod
    def _configure(connection: Any, _record: Any) -> None:
        connection.isolation_level = None  # Turn off sqlite3's implicit BEGIN; we issue our own.
        # Without fullfsync, macOS leaves a commit in the drive's own cache. Others ignore it.
        for pragma in ("fullfsync=ON", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")


class Database:
    def __init__(self, path: Path, url: str | None = None) -> None:
        """Open the PostgreSQL database at `url` if one is given, else the SQLite file at `path`."""
        self._kind = Postgres(url) if url else _Sqlite(path)
        self.folder = path.parent  # Its pairing mark and the key of its links lie there.
        # Writers queue on this lock, because SQLite's busy handler polls and can starve a thread.
        self._writer = threading.Lock()
        with self._explaining_faults(), FileLock(path.with_suffix(".lock")):
            self._migrate()
            with self.read() as db:
                is_paired = database_id.holds(db, self.folder)
            if not is_paired:
                with self.write() as db:
                    database_id.make(db, self.folder, self._kind.name, lies_in_folder=url is None)

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """A transaction on one consistent snapshot. Its records stay readable after the block."""
        with self._transaction(self._kind.begin_reading) as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """A transaction that is committed to disk when the block ends, or rolled back on error."""
        with self._writer, self._transaction(self._kind.begin_writing) as db:
            yield db
            db.commit()

    def close(self) -> None:
        self._kind.engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        engine = self._kind.engine
        with self._explaining_faults(), Transaction(engine, expire_on_commit=False) as db:
            db.info["folder"] = self.folder
            db.connection().exec_driver_sql(begin)
            yield db

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError:
            raise  # This is a bug in morelike, so it must not be shown as the user's mistake.
        except sa.exc.DataError as error:
            raise UserError(
                f"The database cannot hold that: {_reason(error)}. Change it."
            ) from None
        except (sa.exc.DatabaseError, sa.exc.InterfaceError) as error:
            raise Unavailable(
                f"The database {self._kind.name} cannot be used: {_reason(error)}. "
                f"{self._kind.way_out(_reason(error))}, then try again."
            ) from error

    def _migrate(self) -> None:
        known = [file.name[:4] for file in (MIGRATIONS / "versions").glob("*.py")]  # Revisions.
        with self._kind.engine.connect() as connection:
            current, tables = None, set(sa.inspect(connection).get_table_names())
            if "alembic_version" in tables:
                current = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
            if current is not None and database_id.Pairing.__tablename__ not in tables:
                raise Conflict(
                    f"The database {self._kind.name} belongs to another program. Leave it to that "
                    f"one, and {self._kind.choose_another}."
                )
            if current == max(known):
                return
            if current is not None and current not in known:
                raise Conflict(
                    f"{self._kind.name} was written by a newer morelike. Upgrade morelike, or "
                    f"{self._kind.choose_another}."
                )
            for statement in (*self._kind.before_migrating, self._kind.begin_writing):
                connection.exec_driver_sql(statement).close()
            _upgrade(connection, self.folder)
            connection.commit()
            for statement in self._kind.after_migrating:
                connection.exec_driver_sql(statement).close()
        self.close()  # The next connection has foreign keys on again.


def _upgrade(connection: sa.Connection, folder: Path) -> None:
    from alembic import command, config  # Slow to import, and needed once for each release.

    settings = config.Config(attributes={"connection": connection, "folder": folder})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, "head")


def _reason(error: sa.exc.DBAPIError) -> str:
    return str(error.orig).partition("\n")[0].rstrip(".")
