"""Checking whose database this is, and bringing its schema up to date."""

import asyncio
import threading
from importlib.resources import files

from sqlalchemy import Connection, column, inspect, select, table
from sqlalchemy.ext.asyncio import AsyncConnection

from markov.errors import StoreError
from markov.store.tables import VERSION, VERSION_TABLE

# Alembic keeps its connection in globals, so two migrations at once would swap databases.
_migrating = threading.Lock()


def needs_upgrade(connection: Connection, name: str, may_be_new: bool) -> bool:
    """Raises, having changed nothing, if the database is not one that we may write to."""
    tables = inspect(connection).get_table_names()
    if VERSION_TABLE not in tables:
        if tables:
            raise StoreError(f"{name} belongs to another program. Choose another database.")
        if not may_be_new:
            raise StoreError(f"{name} is empty.")
        return True
    version = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    if version is not None and version > VERSION:
        raise StoreError(
            f"{name} was written by a newer release of markov-bot. Upgrade to open it."
        )
    return bool(version != VERSION)


async def upgrade(connection: AsyncConnection, version: str = VERSION) -> None:
    """Run the migrations that are due, inside the caller's transaction."""
    # Polled, because its holder may be on this event loop or on another thread's.
    while not _migrating.acquire(blocking=False):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    try:
        await connection.run_sync(_run_alembic, version)
    finally:
        _migrating.release()


def _run_alembic(connection: Connection, version: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("markov.migrations")).replace("%", "%%"))
    command.upgrade(config, version)
