"""`kill -9` at random moments of an import, a history job, a merge, a forget and migrations.

    python -m benchmarks.faults [--kills 200] [--seed N]
    .ci/postgres python -m benchmarks.faults --postgres

It needs the `test` extra, and stops at the first brain that is not as it should be.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from tests.databases import new_schema
from tests.operations.killing import JOBS, kill_during
from tests.operations.killing_serve import kill_during_history


@contextmanager
def new_file() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        yield f"{folder}/brain.db"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    new_database = new_schema if arguments.postgres else new_file
    jobs = {type(job).__name__: partial(kill_during, job) for job in JOBS}
    jobs["History"] = kill_during_history
    for name, kill in jobs.items():
        with new_database() as location:
            _, duration = kill(location, None)
        kills = 0
        while kills < arguments.kills / len(jobs):
            with new_database() as location:
                killed, elapsed = kill(location, rng.uniform(0, duration))
            # A job that ended before the signal came does not count, but shows its duration.
            kills, duration = (kills + 1, duration) if killed else (kills, elapsed)
        print(f"{name}: {kills} kills, all sound", flush=True)


if __name__ == "__main__":
    main()
