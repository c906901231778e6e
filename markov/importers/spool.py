"""A list of batches that moves to a temporary file when it grows."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO

from markov.importers.limits import SPOOL_BYTES


def temporary_file() -> IO[bytes]:
    return SpooledTemporaryFile(SPOOL_BYTES)


class Spool:
    def __init__(self) -> None:
        self._file = temporary_file()
        self._spans: list[tuple[int, int]] = []

    def append(self, batch: bytes) -> None:
        self._spans.append((self._file.seek(0, 2), len(batch)))
        self._file.write(batch)

    def batches(self, *, backwards: bool = False) -> Iterator[bytes]:
        for start, size in reversed(self._spans) if backwards else self._spans:
            self._file.seek(start)
            yield self._file.read(size)

    def close(self) -> None:
        self._file.close()
