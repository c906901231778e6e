"""Queries on messages, on the log of their removal, and on what must not be learned again."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from sqlalchemy import (
    Column,
    ColumnElement,
    Select,
    and_,
    bindparam,
    delete,
    func,
    insert,
    literal,
    or_,
    select,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from markov.message import MessageId, is_discord_id, plain_id, serial_in
from markov.selection import Selection
from markov.store.rows import Row, microseconds
from markov.store.tables import forgotten, messages, removals

T = TypeVar("T")

#: How many messages are read or written at a time. It bounds memory, and how long a lock is held.
PAGE = 5000
_ROWS_PER_STATEMENT = 250

_COLUMNS = ["brain", "serial", *Row._fields]
_ROWS = select(*(messages.c[name] for name in Row._fields), messages.c.serial).where(
    messages.c.brain == bindparam("brain")
)
_PAGE = _ROWS.where(messages.c.serial > bindparam("after")).order_by(messages.c.serial).limit(PAGE)
_PAGE_UP_TO = _PAGE.where(messages.c.serial <= bindparam("last"))
_WITH_IDENTITIES = _ROWS.where(messages.c.identity.in_(bindparam("identities", expanding=True)))


async def add(connection: AsyncConnection, brain: int, after: int, rows: Sequence[Row]) -> None:
    """Insert `rows` with the serials that follow `after`."""
    # Many rows to a statement: the driver gives up the GIL once for each statement, and beside a
    # busy thread it takes milliseconds to get it back.
    values = [(brain, serial, *row) for serial, row in enumerate(rows, after + 1)]
    statements: dict[int, list[tuple[Any, ...]]] = {}
    for part in _parts(values, _ROWS_PER_STATEMENT):
        statements.setdefault(len(part), []).append(tuple(chain.from_iterable(part)))
    for size, parameters in statements.items():
        marks = ",".join([f"({','.join('?' * len(_COLUMNS))})"] * size)
        sql = f"INSERT INTO messages ({','.join(_COLUMNS)}) VALUES {marks}"
        await connection.exec_driver_sql(sql, parameters)


async def with_identities(
    connection: AsyncConnection, brain: int, identities: Sequence[int]
) -> dict[int, tuple[Row, int]]:
    """The stored row and the serial for each of `identities` that has one."""
    found = {}
    for part in _parts(identities, PAGE):
        result = await connection.execute(_WITH_IDENTITIES, {"brain": brain, "identities": part})
        found.update({row[0]: (Row(*row[:-1]), row[-1]) for row in result})
    return found


async def added(
    connection: AsyncConnection, brain: int, after: int, last: int
) -> Sequence[Sequence[Any]]:
    """A page of the rows added between two revisions, each followed by its serial."""
    parameters = {"brain": brain, "after": after, "last": last}
    return (await connection.execute(_PAGE_UP_TO, parameters)).all()


async def page(
    connection: AsyncConnection, brain: int, after: int, selection: Selection
) -> Sequence[Sequence[Any]]:
    """A page of the rows that `selection` picks, its phrase aside, each followed by its serial."""
    query = _PAGE.where(*_conditions(selection))
    return (await connection.execute(query, {"brain": brain, "after": after})).all()


async def count(connection: AsyncConnection, brain: int, selection: Selection) -> int:
    query = select(func.count()).where(messages.c.brain == brain, *_conditions(selection))
    return await connection.scalar(query) or 0


async def count_by_place(
    connection: AsyncConnection, brain: int
) -> Sequence[tuple[str | None, str | None, str | None, int]]:
    place = messages.c.channel, messages.c.parent, messages.c.audience
    query = select(*place, func.count()).where(messages.c.brain == brain).group_by(*place)
    return [(row[0], row[1], row[2], row[3]) for row in await connection.execute(query)]


async def remove(
    connection: AsyncConnection,
    brain: int,
    revision: int,
    which: Selection | Sequence[int],
    *,
    for_good: bool,
) -> int:
    """Delete a selection or some serials, and log them. `for_good` bars learning them again."""
    if isinstance(which, Selection):
        batches = [and_(messages.c.brain == brain, *_conditions(which))]
    else:
        batches = [
            and_(messages.c.brain == brain, messages.c.serial.in_(serials))
            for serials in _parts(which, PAGE)
        ]
    removed = 0
    for picked in batches:
        log = select(messages.c.brain, literal(revision), messages.c.serial).where(picked)
        await connection.execute(insert(removals).from_select(removals.c.keys(), log))
        if for_good:
            barred = select(messages.c.brain, messages.c.identity).where(picked)
            await connection.execute(insert(forgotten).from_select(forgotten.c.keys(), barred))
        removed += (await connection.execute(delete(messages).where(picked))).rowcount
    return removed


async def removed(connection: AsyncConnection, brain: int, after: int, last: int) -> list[int]:
    """The serials that were removed between two revisions."""
    query = select(removals.c.serial).where(
        removals.c.brain == brain, removals.c.revision > after, removals.c.revision <= last
    )
    serials: list[int] = []
    async for part in (await connection.stream_scalars(query)).partitions(PAGE):
        serials += part
    return serials


async def barred(connection: AsyncConnection, brain: int, identities: Sequence[int]) -> set[int]:
    """Those of `identities` that must not be learned again."""
    query: Select[int] = select(forgotten.c.identity).where(forgotten.c.brain == brain)
    found: set[int] = set()
    if await connection.scalar(query.limit(1)) is not None:
        for part in _parts(identities, PAGE):
            found.update(await connection.scalars(query.where(forgotten.c.identity.in_(part))))
    return found


async def bar(connection: AsyncConnection, brain: int, identities: Collection[int]) -> None:
    if new := set(identities) - await barred(connection, brain, list(identities)):
        await connection.execute(insert(forgotten), [{"brain": brain, "identity": i} for i in new])


async def unbar_all(connection: AsyncConnection, brain: int) -> None:
    await connection.execute(delete(forgotten).where(forgotten.c.brain == brain))


def _conditions(selection: Selection) -> Iterator[ColumnElement[bool]]:
    if selection.ids is not None:
        ids = [plain_id(message) for message in selection.ids]
        ways: dict[Column[Any], Sequence[MessageId]] = {
            # A Discord id is its message's identity, which has an index.
            messages.c.identity: [i for i in ids if is_discord_id(i)],
            messages.c.id: [str(i) for i in ids if not is_discord_id(i)],
            messages.c.serial: [serial for i in ids if (serial := serial_in(i))],
        }
        yield or_(False, *(column.in_(values) for column, values in ways.items() if values))
    if selection.author is not None:
        yield messages.c.author == str(selection.author)
    if selection.channel is not None:
        channel = str(selection.channel)
        yield or_(messages.c.channel == channel, messages.c.parent == channel)
    if selection.before is not None:
        yield messages.c.time < microseconds(selection.before)


def _parts(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
