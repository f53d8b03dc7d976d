"""A search that is only a look-up is not listed, and an album can follow a subject."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    is_look_up = sa.Column[bool](
        "is_look_up", sa.Boolean(), nullable=False, server_default=sa.false()
    )
    op.add_column("subjects", is_look_up)
    op.add_column("albums", sa.Column("follows", sa.JSON(none_as_null=True)))
