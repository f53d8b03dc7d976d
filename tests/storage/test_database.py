import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from morelike.errors import Conflict, Unavailable
from morelike.storage.connection import Database
from morelike.storage.database import Table

pytestmark = pytest.mark.database


def test_the_migrations_give_the_tables_that_the_code_declares(library):
    with library.database.read() as db:
        assert compare_metadata(MigrationContext.configure(db.connection()), Table.metadata) == []


def test_sqlite_checks_keys_and_syncs_every_commit(tmp_path):
    with Database(tmp_path / "db").read() as db:
        wanted = {"foreign_keys": 1, "synchronous": 2, "fullfsync": 1, "journal_mode": "wal"}
        for pragma, value in wanted.items():
            assert db.connection().exec_driver_sql(f"PRAGMA {pragma}").scalar() == value


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    Database(tmp_path / "db").close()
    with closing(sqlite3.connect(tmp_path / "db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="newer morelike"):
        Database(tmp_path / "db")


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "db").write_text("my notes " * 100)
    with pytest.raises(Unavailable, match="not a database"):
        Database(tmp_path / "db")
    assert (tmp_path / "db").read_text() == "my notes " * 100
