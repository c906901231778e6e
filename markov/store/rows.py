"""A message as the `messages` table holds it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from markov.message import Message, plain_id, time_at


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
