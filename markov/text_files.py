"""A file's messages, as one tokeniser should get them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from markov.importers import ReadOptions, read_messages
from markov.message import Message
from markov.text.tokeniser import Tokeniser

_STRUCTURED = {".json", ".jsonl", ".csv", ".tsv", ".zip"}


def messages_in(
    path: str | Path, tokeniser: Tokeniser, options: ReadOptions | None = None
) -> Iterator[Message]:
    """Pretokenized text has a message on each line, however much it looks like prose."""
    options = options or ReadOptions()
    if (
        tokeniser.pretokenized
        and _is_plain(Path(str(path)))
        and not (options.format or options.column)
    ):
        options = replace(options, format="lines")
    return read_messages(path, options)


def _is_plain(path: Path) -> bool:
    return not path.is_dir() and _STRUCTURED.isdisjoint(map(str.lower, path.suffixes))
