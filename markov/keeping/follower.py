"""A second process that compiles a brain while a large import is still writing to it.

Reading and storing take about as long as tokenising and sorting, so on two cores this nearly halves
an import. It is only a head start: if it fails, the importing process compiles the index itself.
"""

import asyncio
import gc
import sys
from contextlib import suppress

import msgspec

from markov.keeping.replica import Replica
from markov.store.database import Database
from markov.text.tokeniser import Tokeniser

_POLL_SECONDS = 0.01


class Follower:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

    @classmethod
    async def start(cls, database: Database, name: str, tokeniser: Tokeniser) -> "Follower | None":
        pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
        try:
            process = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=nowhere, stderr=nowhere
            )
        except (OSError, NotImplementedError):
            return None
        assert process.stdin
        # Not on the command line, where other users could read a password in the URL.
        process.stdin.write(msgspec.json.encode((database.url, name, tokeniser)) + b"\n")
        return cls(process)

    async def finish(self) -> None:
        """Tell it that the import is over, and wait until it has stored the index."""
        assert self._process.stdin
        self._process.stdin.close()
        await self._process.wait()

    async def stop(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self.finish()


async def _follow() -> None:
    url, name, splitting = msgspec.json.decode(sys.stdin.buffer.readline())
    over = asyncio.create_task(asyncio.to_thread(sys.stdin.buffer.read))
    async with Database.open(url, create=False) as database:
        replica = Replica(database, name, Tokeniser(**splitting))
        while not over.done():
            await replica.catch_up()
            await asyncio.wait([over], timeout=_POLL_SECONDS)
        await replica.compile()


if __name__ == "__main__":
    gc.set_threshold(50_000)
    asyncio.run(_follow())
