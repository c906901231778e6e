"""The few statements that are written out by hand, because they carry thousands of values."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Table, column, func, literal, select
from sqlalchemy.ext.asyncio import AsyncConnection

_ROWS_PER_STATEMENT = 500


def one_of(target: ColumnElement[Any], values: Sequence[int | str]) -> ColumnElement[bool]:
    """`target IN values`, with the values as one parameter: there is no limit to how many."""
    listed = literal(msgspec.json.encode(values).decode())
    return target.in_(select(column("value")).select_from(func.json_each(listed)))


async def insert_rows(
    connection: AsyncConnection, table: Table, rows: Sequence[Sequence[Any]]
) -> None:
    """Insert rows that have every column of `table`, in order."""
    # Many rows to a statement: the driver gives up the GIL for each statement, and beside a busy
    # thread it takes milliseconds to get it back.
    by_size: dict[int, list[tuple[Any, ...]]] = {}
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        part = rows[start : start + _ROWS_PER_STATEMENT]
        by_size.setdefault(len(part), []).append(tuple(chain.from_iterable(part)))
    names, marks = ",".join(table.c.keys()), ",".join("?" * len(table.c))
    for size, parameters in by_size.items():
        # A failure rolls the whole transaction back, so OR FAIL can spare each statement a journal.
        sql = f"INSERT OR FAIL INTO {table.name} ({names}) VALUES " + ",".join(
            [f"({marks})"] * size
        )
        await connection.exec_driver_sql(sql, parameters)
