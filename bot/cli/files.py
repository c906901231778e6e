"""Files that commands write."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import IO

import click

from markov.errors import MarkovError

# The module of the standard library that writes each.
_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


def plot_option(words: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def checked(_: click.Context, __: click.Parameter, path: str | None) -> str | None:
        if path not in (None, "-") and Path(path).suffix.lower() != ".png":
            raise click.BadParameter("Charts are PNG files, so the name must end in .png.")
        return path

    return click.option("--plot", metavar="FILE.png", callback=checked, help=words)


@contextmanager
def writing(path: str) -> Iterator[IO[bytes]]:
    """A file that is compressed if its name says so."""
    module = _COMPRESSORS.get(Path(path).suffix.lower())
    with (
        _replacing(path) as file,
        import_module(module).open(file, "wb") if module else nullcontext(file) as stream,
    ):
        yield stream


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all. `-` is standard output."""
    import shutil
    import tempfile

    if path == "-":
        yield sys.stdout.buffer
        return
    try:
        target = Path(path)
        if target.exists() and not target.is_file():
            # A pipe or a device has to be written to, not replaced.
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        # Hidden, so that a command that is reading this folder passes over it.
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder:
            unfinished = Path(folder, target.name)
            with unfinished.open("wb") as file:
                yield file
            if target.exists():
                shutil.copymode(target, unfinished)
            unfinished.replace(target)
    except OSError as error:
        raise MarkovError(f"Cannot write {path}: {error.strerror}.") from None


def write_file(path: str, pieces: Iterable[bytes]) -> None:
    with writing(path) as file:
        file.writelines(pieces)
