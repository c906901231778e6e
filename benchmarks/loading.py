"""What the load benchmarks share: a bot's commands, and a watch on the event loop."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import numpy as np

from benchmarks.made_up import word
from markov import Brain


async def command(brain: Brain, number: int) -> float:
    """One of five commands in turn, as asked from a Discord channel. Returns its seconds."""
    phrase, start = f"{word(number % 7 + 1)} {word(number % 97 + 1)}", time.perf_counter()
    verb = (brain.generate, brain.complete, brain.reply, brain.next, brain.score)[number % 5]
    await verb("" if number % 5 == 0 else phrase, audiences=[str(10**17 + n) for n in range(19)])
    return time.perf_counter() - start


async def ticks(per_second: float) -> AsyncIterator[int]:
    """Keeps its pace however slow the rest is, as Discord would."""
    start = time.perf_counter()
    for number in itertools.count():
        await asyncio.sleep(start + number / per_second - time.perf_counter())
        yield number


@asynccontextmanager
async def watched(name: str) -> AsyncIterator[list[float]]:
    """Prints how long the block took, its longest stall, and the latencies put in the list."""
    longest, latencies = 0.0, []

    async def tick() -> None:
        nonlocal longest
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.001)
            longest = max(longest, time.perf_counter() - before)

    ticker, start = asyncio.create_task(tick()), time.perf_counter()
    yield latencies
    ticker.cancel()
    line = f"{name}: {time.perf_counter() - start:.1f} s, longest stall {1000 * longest:.0f} ms"
    if latencies:
        median, high = 1000 * np.percentile(latencies, [50, 99])
        line += f"; {len(latencies)} commands, median {median:.0f} ms, 99 % in {high:.0f} ms"
    print(line, flush=True)
