"""All that differs between SQLite and PostgreSQL."""

from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from markov.errors import StoreError
from markov.store.dialects.backend import Backend
from markov.store.dialects.postgres import Postgres
from markov.store.dialects.sqlite import Sqlite


def backend_for(location: str | Path) -> Backend:
    """No error here repeats `location`, which may hold a password."""
    if isinstance(location, Path) or not ("://" in location or location.startswith("postgresql:")):
        if not location:
            raise StoreError("The path of the database is empty.")
        return Sqlite(URL.create("sqlite", database=str(Path(location).expanduser())))
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise StoreError("The database must be a path or an SQLAlchemy URL.") from None
    kind = url.get_backend_name()
    if kind == "sqlite":
        return Sqlite(url)
    if kind in ("postgresql", "postgres"):
        return Postgres(url)
    raise StoreError(f"Only SQLite and PostgreSQL databases are supported, not {kind}.")
