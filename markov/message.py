"""What is learned: a message and the little that is known about it."""

from datetime import datetime

import msgspec

MessageId = int | str

MAX_MESSAGE_CHARS = 100_000

# Discord ids have had at least 17 digits since its launch, and fit a signed 64-bit integer.
_DISCORD_IDS = range(10**16, 2**63)


class Message(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """One message. Only `text` is required; a time without a zone is read as UTC."""

    text: str
    id: MessageId | None = None
    channel: str | None = None
    author: str | None = None
    time: datetime | None = None
    reply_to: MessageId | None = None
    #: The channel that holds `channel`, when that is a thread.
    parent: str | None = None
    attachments: bool = False
    #: Whose readers may hear this on Discord: a channel's id, or "server". By default, `channel`.
    audience: str | None = None


def plain_id(value: MessageId) -> MessageId:
    """`"123"` and `123` are the same id; this gives the number."""
    if isinstance(value, int):
        return value if 0 <= value < 2**63 else str(value)
    if value.isascii() and value.isdigit() and len(value) < 20 and str(int(value)) == value:
        return plain_id(int(value))
    return value


def is_discord_id(value: MessageId | None) -> bool:
    number = value and plain_id(value)
    return isinstance(number, int) and number in _DISCORD_IDS
