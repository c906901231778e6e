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
    plain = not Path(path).is_dir() and _STRUCTURED.isdisjoint(Path(str(path).lower()).suffixes)
    options = options or ReadOptions()
    if tokeniser.pretokenized and plain and not (options.format or options.column):
        options = replace(options, format="lines")
    return read_messages(path, options)
