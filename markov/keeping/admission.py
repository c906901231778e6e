"""Turning messages into rows: cutting their secrets, and working out which are the same."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import xxhash

from markov.errors import InputError
from markov.message import Message, as_message, is_discord_id, microseconds
from markov.store.rows import Row, hashed_identity, storable
from markov.text.secrets import cut_secrets_from_all

_encode = msgspec.msgpack.Encoder().encode


class Admission:
    """Use one for each file, or each call of `learn`: it counts the repeats within that."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._repeats: Counter[int] = Counter()

    def rows(self, given: Sequence[Message | str]) -> list[Row]:
        messages = [as_message(message) for message in given]
        try:
            texts = cut_secrets_from_all([message.text for message in messages])
            return storable([self._row(*pair) for pair in zip(messages, texts, strict=True)])
        except UnicodeEncodeError:
            raise InputError("A message holds bytes that are not text.") from None

    def _row(self, message: Message, text: str) -> Row:
        source = None if message.id is None else str(message.id)
        time = None if message.time is None else microseconds(message.time)
        if is_discord_id(message.id):
            identity = int(str(source))
        else:
            # The text is hashed after the cut, or the hash of a forgotten message would be a way to
            # guess its password. Changing what is hashed would make stored messages look new.
            digest = self._digest(_encode((source, message.channel, message.author, time, text)))
            identity = hashed_identity(digest, time)
        return Row(
            identity,
            source,
            message.channel,
            message.parent,
            message.audience,
            message.author,
            time,
            None if message.reply_to is None else str(message.reply_to),
            bool(message.attachments),
            text,
        )

    def _digest(self, known_by: bytes) -> int:
        """A 64-bit hash of a message and of which occurrence of it this is."""
        digest = xxhash.xxh3_64_intdigest(known_by)
        if digest in self._seen:
            self._repeats[digest] += 1
            return xxhash.xxh3_64_intdigest(known_by, seed=self._repeats[digest])
        self._seen.add(digest)
        return digest
