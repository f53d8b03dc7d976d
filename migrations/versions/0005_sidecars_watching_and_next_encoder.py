"""More formats and dates are read, folders are watched, and encoders change in the background."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())


def upgrade() -> None:
    op.add_column("collections", sa.Column("next_encoder", sa.String()))
    op.add_column("collections", sa.Column("watch_problem", sa.String()))
    op.add_column("collections", _flag("asked_by_watcher"))
    op.add_column("images", sa.Column("pages", _NUMBER, nullable=False, server_default="1"))
    op.add_column("images", sa.Column("stale", sa.String()))
    op.add_column("images", _flag("corrected"))
    op.add_column("images", _flag("left_out"))
    op.add_column("passed_over", _flag("left_out"))

    op.execute("UPDATE images SET stale = 'tags' WHERE media_type IS NOT NULL")
    # These may have been decoded wrongly. Imported vectors stay, so only new thumbnails are needed.
    for change, which in (("stale = 'pixels'", "NOT imported"), ("corrected = true", "imported")):
        op.execute(
            f"UPDATE images SET {change} "
            "WHERE media_type IN ('image/tiff', 'image/avif', 'image/heif', 'image/x-dcraw') "
            f"AND collection_id IN (SELECT id FROM collections WHERE {which})"
        )
    # An other file is read again when its time differs. Some of these are pictures after all.
    op.execute("UPDATE passed_over SET mtime_ns = NULL WHERE reason IS NULL")
