"""A picture that came with a saved model keeps how it looks."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("guests", sa.Column("looks", sa.LargeBinary()))
