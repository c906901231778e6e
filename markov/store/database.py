"""Connections and transactions, with the database's failures turned into sentences."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from markov.errors import StoreError
from markov.store import schema

#: How long a write waits for another process. An erasure of a large file holds the lock longest.
BUSY_SECONDS = 120.0
#: How long an erasure waits for readers of the old log to finish.
READER_SECONDS = 5.0


class Database:
    """Writes take turns in the order that they were asked for. Reads never wait for them."""

    def __init__(self, location: str | Path) -> None:
        url = _url(location)
        self.url = url.render_as_string(hide_password=False)
        self.in_memory = url.database in (None, "", ":memory:")
        self.path = None if self.in_memory else Path(str(url.database))
        self.name = f"The database {self.path or 'in memory'}"
        # Parameters are hidden because they hold message text, which must not reach a log.
        self._engine = create_async_engine(
            url, hide_parameters=True, connect_args={"timeout": BUSY_SECONDS}
        )
        event.listen(self._engine.sync_engine, "connect", _configure)
        self.write_lock = asyncio.Lock()

    @classmethod
    @asynccontextmanager
    async def open(cls, location: str | Path) -> AsyncIterator["Database"]:
        database = cls(location)
        try:
            await database._prepare()
            yield database
        finally:
            await database._engine.dispose()

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[AsyncConnection]:
        # A database in memory has one connection, so its reads have to take turns too.
        async with self.write_lock if self.in_memory else nullcontext():
            with self._explained():
                async with self._engine.connect() as connection:
                    yield connection

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[AsyncConnection]:
        async with self.write_lock, self.transaction() as connection:
            yield connection

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        """`writing`, for a caller that already holds `write_lock`."""
        with self._explained():
            async with self._engine.begin() as connection:
                # Taking the lock first means that no read in the transaction can go stale.
                await connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection

    async def scrub(self) -> None:
        """Leave nothing that was deleted in the file or its log."""
        async with self.write_lock:
            with self._explained():
                async with self._engine.connect() as connection:
                    await connection.exec_driver_sql("VACUUM")
                    await connection.exec_driver_sql(
                        f"PRAGMA busy_timeout={READER_SECONDS * 1000:.0f}"
                    )
                    try:
                        result = await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                    finally:
                        await connection.exec_driver_sql(
                            f"PRAGMA busy_timeout={BUSY_SECONDS * 1000:.0f}"
                        )
        # A checkpoint that a reader blocks does not raise: it only says so in its first column.
        if result.scalar():
            raise StoreError(
                f"The messages are forgotten, but their words are still in {self.path}, because "
                "another program is reading it. Close that program and run `markov erase`."
            )

    def size_on_disk(self) -> int:
        files = [self.path, Path(f"{self.path}-wal")] if self.path else []
        return sum(file.stat().st_size for file in files if file.exists())

    async def _prepare(self) -> None:
        if self.path:
            await asyncio.to_thread(self._create_file, self.path)
        async with self.reading() as connection:
            if not await connection.run_sync(schema.needs_upgrade, self.name):
                return
            await self._use_write_ahead_log(connection)
        async with self.writing() as connection:
            await connection.run_sync(schema.upgrade)

    async def _use_write_ahead_log(self, connection: AsyncConnection) -> None:
        # This does not wait for a lock, so two processes that create one file can collide.
        for _ in range(50):
            with suppress(DBAPIError):
                await connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                return
            await asyncio.sleep(0.02)
        await connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    def _create_file(self, path: Path) -> None:
        try:
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                # SQLite gives its log the permissions of this file.
                path.touch(0o600)
        except OSError as error:
            raise StoreError(f"{self.name} cannot be created: {error.strerror}.") from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise StoreError(f"{self.name} cannot be used: {error.orig}.") from error


def _url(location: str | Path) -> URL:
    if isinstance(location, Path) or "://" not in location:
        if not location:
            raise StoreError("The path of the database is empty.")
        return URL.create("sqlite+aiosqlite", database=str(Path(location).expanduser()))
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise StoreError("The database must be a path or an SQLAlchemy URL.") from None
    if url.get_backend_name() != "sqlite":
        raise StoreError(f"Only SQLite databases are supported, not {url.get_backend_name()}.")
    return url.set(drivername="sqlite+aiosqlite")


def _configure(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    # What `learn` has acknowledged must outlast a power cut.
    cursor.execute("PRAGMA synchronous=FULL")
    # An import touches the identity index all over, and is much slower if that does not fit.
    cursor.execute("PRAGMA cache_size=-16000")
    cursor.close()
