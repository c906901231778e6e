"""What each format's module provides."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePosixPath

from markov.importers.source import Source
from markov.message import Message


class Skip(StrEnum):
    """Why an entry of a file is not learned."""

    BOT = "bot"
    NOTICE = "notice"
    ACTION = "action"
    FORWARD = "forward"
    DIRECT_MESSAGE = "direct message"
    EMPTY = "empty"
    TOO_LONG = "too long"
    UNRECOGNISED = "unrecognised line"


Entries = Iterator[Message | Skip]


@dataclass(frozen=True)
class Format:
    name: str
    #: Judges by the file's name and its head.
    recognises: Callable[[Source], bool]
    #: Raises `RefusalError` at damage. Blank and overlong texts are left for the caller to skip.
    read: Callable[[Source], Entries]
    newest_first: bool = False
    #: Of all the files in a folder or archive, those that this export ships beside its messages.
    extras: Callable[[list[PurePosixPath]], Iterable[PurePosixPath]] = lambda paths: ()
