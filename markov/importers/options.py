"""What a user can say about how files are read."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    #: One of `FORMATS`. By default each file's format is worked out from what it holds.
    format: str | None = None
    #: The column of a table, or the key of a JSON object, that holds the text.
    column: str | None = None
    #: Whether to keep the direct messages in an export of a whole account.
    direct_messages: bool = False
    #: The files of a database that is in use.
    never_open: tuple[Path, ...] = ()
