"""Clips are images, with a length. Those that were passed over are read by the next scan."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("images", sa.Column("duration", sa.Double()))
    op.create_index("ix_images_collection_id_duration", "images", ["collection_id", "duration"])
    suffixes = ("3g2", "3gp", "avi", "m4v", "mkv", "mov", "mp4", "webm")
    passed = sa.table("passed_over", sa.column("path"), sa.column("reason"))
    is_clip = sa.or_(*(sa.func.lower(passed.c.path).like(f"%.{each}") for each in suffixes))
    op.execute(passed.delete().where(passed.c.reason.is_(None), is_clip))
