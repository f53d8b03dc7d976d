"""A collection's folder becomes the first of a list."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    db, lists = op.get_bind(), ("folders", "former_folders")
    for name in lists:
        op.add_column(
            "collections", sa.Column(name, sa.JSON(), nullable=False, server_default="[]")
        )
    table = sa.table(
        "collections",
        *map(sa.column, ("id", "folder", "moved_from")),
        *(sa.column(name, sa.JSON()) for name in ("inodes", "folders")),
    )
    for id, place, moved_from, inodes, _ in db.execute(table.select()).all():
        if place is not None:
            first = {"place": place, "moved_from": moved_from, "inodes": inodes}
            db.execute(table.update().where(table.c.id == id).values(folders=[first]))
    for column in ("folder", "moved_from", "inodes"):
        op.drop_column("collections", column)
