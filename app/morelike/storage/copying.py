"""Copies every table from one database to an empty one, of either kind."""

import sqlalchemy as sa

from morelike.storage.database import Transaction

_ROWS_AT_ONCE = 2000
# Each database fills these for itself. A copied sign-in would outlive its signing out.
_OWN_TABLES = ("alembic_version", "pairing", "sign_ins")


def copy_tables(source: Transaction, target: Transaction) -> None:
    """The databases say which tables they have, so that none can be left out."""
    copies = _tables_in(target).tables
    for table in _tables_in(source).sorted_tables:
        if table.name in _OWN_TABLES:
            continue
        rows = source.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE))
        for some in rows.mappings().partitions():
            target.execute(copies[table.name].insert(), [dict(row) for row in some])
        # Else the id of a row that was removed could be given out again.
        highest = source.scalar(sa.select(sa.func.max(table.c.id))) or 0
        if last := max(highest, _last_id(source, table.name) or 0):
            _set_last_id(target, table.name, last)


def reserve_ids(db: Transaction, table: str, count: int) -> range:
    """Ids that the database will never give out by itself. Call it in a write transaction."""
    last = _last_id(db, table) or 0
    _set_last_id(db, table, last + count)
    return range(last + 1, last + count + 1)


def _tables_in(db: Transaction) -> sa.MetaData:
    found = sa.MetaData()
    found.reflect(db.connection())
    for table in found.tables.values():
        for column in table.columns:
            if isinstance(column.type, sa.JSON):
                column.type.none_as_null = True  # Else NULL would be copied as the text "null".
    return found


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
