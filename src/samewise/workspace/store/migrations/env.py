"""Alembic runs this with the connection of the transaction that is migrating."""

from alembic import context

from samewise.workspace.store.migrating import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
