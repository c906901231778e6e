"""Alembic migrations. They are installed as `markov.migrations` and run when a database opens."""
