"""A link's secret is no longer stored as plain text, and signed-in browsers are recorded."""

import sqlalchemy as sa
from alembic import context, op

from morelike.storage import link_secrets

revision = "0003"
down_revision = "0002"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _seal_links()
    op.create_table(
        "sign_ins",
        sa.Column("id", _NUMBER, primary_key=True),
        sa.Column("mark", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.UniqueConstraint("mark"),
    )


def _seal_links() -> None:
    db, folder = op.get_bind(), context.config.attributes["folder"]
    for column in ("digest", "sealed"):
        op.add_column("links", sa.Column(column, sa.String()))
    for id, secret in db.execute(sa.text("SELECT id, secret FROM links")).all():
        db.execute(
            sa.text("UPDATE links SET digest = :digest, sealed = :sealed WHERE id = :id"),
            {
                "digest": link_secrets.digest_of(secret),
                "sealed": link_secrets.encrypt(folder, secret),
                "id": id,
            },
        )
    # SQLite rebuilds the table, and would forget the ids of links that have been removed.
    is_sqlite = db.dialect.name == "sqlite"
    last = is_sqlite and db.scalar(sa.text("SELECT seq FROM sqlite_sequence WHERE name = 'links'"))
    with op.batch_alter_table("links", table_kwargs={"sqlite_autoincrement": True}) as links:
        links.drop_constraint("uq_links_secret", type_="unique")
        links.drop_column("secret")
        links.alter_column("digest", nullable=False)
        links.alter_column("sealed", nullable=False)
        links.create_unique_constraint("uq_links_digest", ["digest"])
    if last:
        op.execute(f"UPDATE sqlite_sequence SET seq = {last} WHERE name = 'links'")
    if not is_sqlite:
        # PostgreSQL only hides a dropped column. This makes it write the table anew, without it.
        op.alter_column("links", "sealed", type_=sa.String(), postgresql_using="sealed || ''")
