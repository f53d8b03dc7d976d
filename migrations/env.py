"""Alembic's entry point. morelike.storage.connection supplies the open transaction."""

from alembic import context

from morelike.storage.database import Table

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Table.metadata,
    render_as_batch=True,
)
context.run_migrations()
