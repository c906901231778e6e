"""A message as the `messages` table holds it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from markov.message import Message, plain_id, time_at
from markov.store.tables import without_nul

#: The eight bits after the sign of a hashed identity.
LEAD = 255 << 55


class Row(NamedTuple):
    identity: int
    id: str | None
    channel: str | None
    parent: str | None
    audience: str | None
    author: str | None
    time: int | None
    reply_to: str | None
    attachments: bool
    text: str


def hashed_identity(digest: int, time: int | None) -> int:
    """Negative, so that it is no Discord id. With a time, its `LEAD` counts spans of about a week.

    That puts a file's messages together in the database's index, as Discord's ids do. Scattered,
    they take twice as long to insert, and ever longer as the index grows.
    """
    identity = ~(digest >> 1)
    return identity if time is None else (identity | LEAD) - ((time >> 39 & 255) << 55)


def barred_as(identity: int) -> int:
    """What is kept of a forgotten message. A hash loses its lead, which tells when it was said."""
    return identity | LEAD if identity < 0 else identity


def storable(rows: list[Row]) -> list[Row]:
    # NUL is rare, and this is the quickest way to look at every field.
    if rb"\u0000" not in msgspec.json.encode(rows):
        return rows
    return [Row._make(without_nul(v) if isinstance(v, str) else v for v in row) for row in rows]


def to_message(row: Sequence[Any]) -> Message:
    """From the fields of a `Row`, with its serial after them."""
    _, source, channel, parent, audience, author, time, reply_to, attachments, text, _ = row
    return Message(
        text,
        source and plain_id(source),
        channel,
        author,
        None if time is None else time_at(time),
        reply_to and plain_id(reply_to),
        parent,
        attachments,
        audience,
    )
