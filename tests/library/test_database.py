import sqlite3
import stat
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from markov import Brain, StoreError
from markov.store import tables
from markov.store.dialects import backend


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(script).fetchall()


async def create(path):
    async with Brain.open(path) as brain:
        await brain.learn("hello")


async def test_the_migrations_build_the_schema_that_the_code_expects(path):
    await create(path)
    engine = create_engine(f"sqlite:///{path}")
    with engine.connect() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": tables.VERSION_TABLE}
        )
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == tables.VERSION
    engine.dispose()
    assert run_sql(path, "PRAGMA journal_mode") == [("wal",)]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
async def test_a_new_database_is_for_its_owner_alone(tmp_path):
    async with Brain.open(tmp_path / "new" / "brain.db") as brain:
        await brain.learn("hello")
        assert {stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / "new").iterdir()} == {
            0o600
        }


async def refused_unchanged(path, cause):
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        await create(path)
    assert path.read_bytes() == before


async def test_another_programs_database_is_refused(path):
    run_sql(path, "CREATE TABLE messages (body)")
    await refused_unchanged(path, "another program")


async def test_a_newer_database_is_refused(path):
    await create(path)
    run_sql(path, f"UPDATE {tables.VERSION_TABLE} SET version_num = '9999'")
    await refused_unchanged(path, "newer release")


async def test_a_file_that_is_no_database_is_refused(path):
    path.write_text("my notes\n" * 100)
    await refused_unchanged(path, "not a database")


async def test_a_locked_database_gives_an_error_without_the_text_and_still_answers(
    path, monkeypatch
):
    monkeypatch.setattr(backend, "BUSY_SECONDS", 0.05)
    async with Brain.open(path) as brain:
        await brain.learn("hello")
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreError, match="locked") as caught:
                await brain.learn("private words")
            assert "private" not in f"{caught.value} {caught.value.__cause__}"
            assert (await brain.generate()).text == "hello"
        assert (await brain.learn("private words")).learned == 1
