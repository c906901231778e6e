"""Alembic's entry point. `markov.store.schema` supplies the connection and the transaction."""

from alembic import context

from markov.store.tables import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
