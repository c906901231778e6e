"""Statements that carry thousands of values.

SQLite's driver gives up the GIL for each statement and each row, and beside a busy thread it takes
milliseconds to get it back. So many rows travel as one.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    BindParameter,
    ColumnElement,
    Select,
    Table,
    Text,
    select,
    type_coerce,
)
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Values = Sequence[int | str] | BindParameter[Any]

_ROWS_PER_STATEMENT = 500


def one_of(target: ColumnElement[Any], values: Values) -> ColumnElement[bool]:
    """`target IN values`, with the values as one parameter: there is no limit to how many."""
    listed = type_coerce(values, ARRAY(target.type).with_variant(JSON(), "sqlite"))
    return _OneOf(target, listed)


def as_json(query: Select[*tuple[Any, ...]]) -> Select[str]:
    """The result of `query` as one value: a JSON array of arrays, in no promised order."""
    return select(_JsonRows(*query.subquery().c))


async def insert_rows(
    connection: AsyncConnection, table: Table, rows: Sequence[Sequence[Any]]
) -> None:
    """Insert rows that have every column of `table`, in order."""
    into = f"INTO {table.name} ({','.join(table.c.keys())})"
    if connection.dialect.name == "postgresql":
        types = [column.type.compile(connection.dialect) for column in table.c]
        arrays = ",".join(f"${number}::{name}[]" for number, name in enumerate(types, 1))
        columns = tuple(zip(*rows, strict=True))
        await connection.exec_driver_sql(f"INSERT {into} SELECT * FROM unnest({arrays})", [columns])
        return
    by_size: dict[int, list[tuple[Any, ...]]] = {}
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        part = rows[start : start + _ROWS_PER_STATEMENT]
        by_size.setdefault(len(part), []).append(tuple(chain.from_iterable(part)))
    marks = ",".join("?" * len(table.c))
    for size, parameters in by_size.items():
        # A failure rolls the whole transaction back, so OR FAIL can spare each statement a journal.
        values = ",".join([f"({marks})"] * size)
        await connection.exec_driver_sql(f"INSERT OR FAIL {into} VALUES {values}", parameters)


class _OneOf(FunctionElement[bool]):
    inherit_cache = True
    forms = {  # noqa: RUF012
        "sqlite": "{} IN (SELECT value FROM json_each({}))",
        "postgresql": "{} = ANY({})",
    }


class _JsonRows(FunctionElement[str]):
    inherit_cache = True
    type = Text()
    forms = {  # noqa: RUF012
        "sqlite": "json_group_array(json_array({all}))",
        "postgresql": "coalesce(json_agg(json_build_array({all})), '[]')::text",
    }


@compiles(_OneOf)
@compiles(_JsonRows)
def _compile(element: _OneOf | _JsonRows, compiler: SQLCompiler, **how: Any) -> str:
    arguments = [compiler.process(clause, **how) for clause in element.clauses]
    return element.forms[compiler.dialect.name].format(*arguments, all=", ".join(arguments))
