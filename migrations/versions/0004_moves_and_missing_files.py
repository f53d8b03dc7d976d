"""A collection learns to tell a move from a copy, and its list of missing files can be cleared."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for column in (
        sa.Column("inodes", sa.JSON(none_as_null=True)),
        sa.Column("moved_from", sa.String()),
        sa.Column("cleared_version", _NUMBER, nullable=False, server_default="0"),
    ):
        op.add_column("collections", column)
