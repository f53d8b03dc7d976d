"""Albums, and the star ratings and keywords that photo editors have given the pictures."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _key(name: str, table: str) -> sa.Column[int]:
    target = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, _NUMBER, target, nullable=False, index=True)


def upgrade() -> None:
    op.create_table(
        "albums",
        sa.Column("id", _NUMBER, primary_key=True),
        _key("collection_id", "collections"),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("image_ids", sa.LargeBinary(), nullable=False),
        sa.Column("version", _NUMBER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.add_column("images", sa.Column("rating", _NUMBER))
    op.add_column("images", sa.Column("keywords", sa.JSON(none_as_null=True)))
    op.execute("UPDATE images SET stale = 'tags' WHERE media_type IS NOT NULL AND stale IS NULL")
