"""Queries on when each shard of a running bot last showed that it was well."""

from collections.abc import Mapping

from sqlalchemy import delete, insert, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from markov.store.tables import heartbeats


async def write(connection: AsyncConnection, times: Mapping[int, int], shard_count: int) -> None:
    """Also drops the shards of an earlier, larger split."""
    shard = heartbeats.c.shard
    await connection.execute(delete(heartbeats).where(or_(shard.in_(times), shard >= shard_count)))
    if times:
        rows = [{"shard": shard, "time": time} for shard, time in times.items()]
        await connection.execute(insert(heartbeats), rows)


async def read(connection: AsyncConnection) -> dict[int, int]:
    return dict((await connection.execute(select(heartbeats.c.shard, heartbeats.c.time))).all())
