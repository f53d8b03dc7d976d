"""Copies every table from one database to an empty one, of either kind."""

import sqlalchemy as sa

from morelike.storage.database import Table, Transaction
from morelike.storage.pairing import Pairing

_ROWS_AT_ONCE = 2000


def copy_tables(source: Transaction, target: Transaction) -> None:
    for table in Table.metadata.sorted_tables:
        if table is Pairing.__table__:  # The copy has a data folder of its own.
            continue
        rows = source.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE))
        for some in rows.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in some])
        # Else the id of a row that was removed could be given out again.
        highest = source.scalar(sa.select(sa.func.max(table.c.id))) or 0
        if last := max(highest, _last_id(source, table.name) or 0):
            _set_last_id(target, table.name, last)


def _last_id(db: Transaction, table: str) -> int | None:
    query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id')::regclass)"
    if db.get_bind().dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = :table"
    return db.scalar(sa.text(query), {"table": table})


def _set_last_id(db: Transaction, table: str, last: int) -> None:
    statements = ["SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"]
    if db.get_bind().dialect.name == "sqlite":
        statements = [
            "DELETE FROM sqlite_sequence WHERE name = :table",
            "INSERT INTO sqlite_sequence VALUES (:table, :last)",
        ]
    for statement in statements:
        db.execute(sa.text(statement), {"table": table, "last": last})
