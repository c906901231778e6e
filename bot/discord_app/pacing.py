"""Long loops over discord.py's cache, which a worker thread cannot read safely."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

T = TypeVar("T")

TURN_SECONDS = 0.01


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """The items as they are now, with a turn for other tasks whenever the loop has run long."""
    started = time.perf_counter()
    for item in list(items):
        if time.perf_counter() - started >= TURN_SECONDS:
            await asyncio.sleep(0)
            started = time.perf_counter()
        yield item
