"""Collections keep regions, and files that wait to be indexed have their ids set aside."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for column in (
        sa.Column("wants_regions", sa.Boolean()),
        sa.Column("regions_store", sa.String()),
        sa.Column("regions_held", _NUMBER, nullable=False, server_default="0"),
        sa.Column("regions_lacking", _NUMBER, nullable=False, server_default="0"),
        sa.Column("regions_checked_for", sa.DateTime()),
        sa.Column("regions_seconds_left", sa.Double()),
        sa.Column("regions_problem", sa.String()),
        sa.Column("index_first", sa.String()),
        sa.Column("arriving_from", _NUMBER),
    ):
        op.add_column("collections", column)
    collection = sa.ForeignKey("collections.id", ondelete="CASCADE")
    op.create_table(
        "waiting_files",
        sa.Column("id", _NUMBER, primary_key=True),
        sa.Column("collection_id", _NUMBER, collection, nullable=False, index=True),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("is_picture", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
