"""Sidecars are written in place, and more dates, stars and keywords are read."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _key(name: str, table: str) -> sa.Column[int]:
    target = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, _NUMBER, target, nullable=False, index=True)


def upgrade() -> None:
    op.create_table(
        "sidecar_writings",
        sa.Column("id", _NUMBER, primary_key=True),
        _key("collection_id", "collections"),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("marks", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "written_sidecars",
        sa.Column("id", _NUMBER, primary_key=True),
        _key("writing_id", "sidecar_writings"),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("picture", sa.String(), nullable=False),
        sa.Column("before", sa.LargeBinary()),
        sa.Column("before_mtime_ns", _NUMBER),
        sa.Column("digest", sa.String(), nullable=False),
    )
    op.execute("UPDATE images SET stale = 'tags' WHERE media_type IS NOT NULL AND stale IS NULL")
