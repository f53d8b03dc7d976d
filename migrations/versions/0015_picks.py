"""An image keeps whether a photo editor has flagged it as a pick."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column(
        "images", sa.Column("picked", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute("UPDATE images SET stale = 'tags' WHERE media_type IS NOT NULL AND stale IS NULL")
