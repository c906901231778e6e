"""A database on a PostgreSQL server, which processes on several machines can share."""

from pathlib import Path

from sqlalchemy import URL
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from markov.errors import StoreError
from markov.store.dialects import backend

_CONNECT_SECONDS = 10
_MIGRATION_LOCK = int.from_bytes(b"markov")


class Postgres:
    path: Path | None = None
    in_memory = False
    writes_in_parallel = True

    def __init__(self, url: URL) -> None:
        if "@" in f"{url.host}{url.database}{url.query.keys()}":
            # The rest of the password has been taken for the address, which errors show.
            raise StoreError("The database's URL has a stray @. In a password, write it as %40.")
        self.url = url.set(drivername="postgresql")
        self.name = f"The database {url.database or 'of this user'} on {url.host or 'this machine'}"
        arguments = {
            # Given the URL itself, asyncpg reads its options as psql would, such as sslmode.
            "dsn": self.url.render_as_string(hide_password=False),
            "timeout": _CONNECT_SECONDS,
            "server_settings": {
                "application_name": "markov-bot",
                "lock_timeout": f"{backend.BUSY_SECONDS * 1000:.0f}",
                # A plan that suits a new or a small brain would scan the whole of a large one.
                "plan_cache_mode": "force_custom_plan",
                "enable_seqscan": "off",
                "jit": "off",
            },
        }
        try:
            self.engine = create_async_engine(
                "postgresql+asyncpg://",
                hide_parameters=True,
                connect_args=arguments,
                # After waiting for a brain's row, a write must see what the one before it did.
                isolation_level="READ COMMITTED",
                pool_pre_ping=True,
            )
        except ImportError:
            raise StoreError(
                "PostgreSQL needs the postgres extra. In markov-bot's folder, run "
                "`pip install '.[postgres]'`."
            ) from None

    def find(self, *, create: bool) -> None:
        """The server's admin creates the database."""

    async def connect(self) -> AsyncConnection:
        try:
            return await self.engine.connect()
        except OSError:
            raise StoreError(
                f"{self.name} cannot be reached. Check that the server is running, its address, "
                "and that it offers TLS if the URL's sslmode asks for that."
            ) from None
        except (ValueError, OverflowError):
            raise StoreError(f"{self.name} has a bad port or option in its URL.") from None

    async def adopt(self, connection: AsyncConnection) -> None:
        if (await connection.exec_driver_sql("SHOW server_encoding")).scalar() != "UTF8":
            raise StoreError(f"{self.name} cannot hold all text. Create it with ENCODING 'UTF8'.")

    async def begin_writing(self, connection: AsyncConnection) -> None:
        """Each write locks its brain's row instead."""

    async def begin_migrating(self, connection: AsyncConnection) -> None:
        await connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")

    async def begin_snapshot(self, connection: AsyncConnection) -> None:
        await connection.execution_options(isolation_level="REPEATABLE READ")

    async def scrub(self, connection: AsyncConnection) -> None:
        # Not VACUUM FULL, which would lock every shard out for as long as it takes.
        await connection.execution_options(isolation_level="AUTOCOMMIT")
        await connection.exec_driver_sql("VACUUM messages, indexes, records")

    async def problems(self, connection: AsyncConnection) -> list[str]:
        return [
            f"The server has {setting} off, so a power cut can lose what was learned."
            for setting in ("fsync", "synchronous_commit")
            if (await connection.exec_driver_sql(f"SHOW {setting}")).scalar() == "off"
        ]
