"""Alembic's entry point. morelike.storage.database supplies the connection and the transaction."""

from alembic import context

from morelike.storage.database import Table

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Table.metadata,
    render_as_batch=True,
)
context.run_migrations()
