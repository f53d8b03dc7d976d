"""The columns about a collection's regions become one entry among its stores of extras."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_OLD = ("regions_store", "unused_regions_store", "regions_held", "regions_lacking")


def upgrade() -> None:
    db = op.get_bind()
    op.add_column(
        "collections", sa.Column("stores", sa.JSON(), nullable=False, server_default="{}")
    )
    table = sa.table("collections", *map(sa.column, ("id", *_OLD)), sa.column("stores", sa.JSON()))
    for id, used, unused, held, lacking, _ in db.execute(table.select()).all():
        if name := used or unused:
            regions = {"name": name, "held": held, "lacking": lacking, "in_use": used is not None}
            db.execute(table.update().where(table.c.id == id).values(stores={"regions": regions}))
    for column in _OLD:
        op.drop_column("collections", column)
    for ending in ("checked_for", "seconds_left", "problem"):
        op.execute(f"ALTER TABLE collections RENAME COLUMN regions_{ending} TO extras_{ending}")
