"""An image says when it arrived. Those that are here already are new to nobody."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("images", sa.Column("added_at", sa.DateTime()))
    op.create_index("ix_images_collection_id_added_at", "images", ["collection_id", "added_at"])
