"""Open links, links that ask for grades, repeated questions, and the time that an answer took."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("links", sa.Column("asks", sa.String()))
    op.add_column("links", sa.Column("repeats", _NUMBER, nullable=False, server_default="0"))
    op.add_column("links", sa.Column("judges", _NUMBER))
    op.add_column("links", sa.Column("parent_id", _NUMBER))
    op.add_column("answers", sa.Column("seconds", sa.Double()))
    for table in ("answers", "questions"):
        op.add_column(
            table, sa.Column("is_repeat", sa.Boolean(), nullable=False, server_default=sa.false())
        )
