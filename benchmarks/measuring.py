"""What the benchmarks share: timing a call, and timing a process."""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

# The peers' processes load this module too, and must not pay for our imports.
if TYPE_CHECKING:
    from markov import Model


class Run(NamedTuple):
    seconds: float
    #: Resident memory, summed over the process and its children.
    peak_megabytes: float
    output: str


def run(module: str, *arguments: object) -> Run:
    """Run a module in a new Python."""
    import psutil

    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as remarks:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-m", module, *map(str, arguments)], stdout=output, stderr=remarks
        )
        family, polls = [process], 0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                if (polls := polls + 1) % 20 == 0:
                    family = [process, *process.children()]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        if process.returncode:
            remarks.seek(0)
            sys.exit(f"{process.args} failed:\n{remarks.read()}")
        output.seek(0)
        return Run(seconds, peak / 1e6, output.read())


def mean_milliseconds(call: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    inputs = list(inputs)
    start = time.perf_counter()
    for given in inputs:
        call(given)
    return (time.perf_counter() - start) / len(inputs) * 1000


def load(database: Path) -> "Model":
    """The model of a stored brain."""
    import asyncio

    from markov import Brain

    async def opened() -> "Model":
        async with Brain.open(database) as brain:
            return await brain.ask(lambda model, _: model)

    return asyncio.run(opened())


def resident_megabytes() -> float:
    import psutil

    return psutil.Process().memory_info().rss / 1e6


def texts(work: Path, name: str) -> list[str]:
    with (work / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def spread(items: list[Any], count: int) -> list[Any]:
    return items[:: max(len(items) // count, 1)][:count]


def short(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def run_job(jobs: dict[str, Any]) -> None:
    """The entry point of a contender: `python -m MODULE JOB FOLDER` prints the job's figure."""
    print(jobs[sys.argv[1]](Path(sys.argv[2])))
