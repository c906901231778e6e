"""Turning messages into rows: cutting their secrets, and working out which are the same."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from markov.errors import InputError
from markov.message import Message, as_message, is_discord_id, microseconds
from markov.store.rows import Row, hashed_identity, storable
from markov.text.secrets import cut_secrets_from_all

_encode = msgspec.msgpack.Encoder().encode


class Admission:
    """Use one for each file, or each call of `learn`: it counts the repeats within that."""

    def __init__(self) -> None:
        # The digests so far, in sorted runs that merge as they grow. A set would take eight times
        # the memory, and stall the event loop each time that it doubled.
        self._seen: list[NDArray[np.uint64]] = []

    def rows(self, given: Sequence[Message | str]) -> list[Row]:
        messages = [as_message(message) for message in given]
        try:
            texts = cut_secrets_from_all([message.text for message in messages])
            return storable(self._rows(messages, texts))
        except UnicodeEncodeError:
            raise InputError("A message holds bytes that are not text.") from None

    def _rows(self, messages: Sequence[Message], texts: Sequence[str]) -> list[Row]:
        ids = [None if m.id is None else str(m.id) for m in messages]
        times = [None if m.time is None else microseconds(m.time) for m in messages]
        # The text is hashed after the cut, or the hash of a forgotten message would be a way to
        # guess its password. Changing what is hashed would make stored messages look new.
        known_by = [
            _encode((source, m.channel, m.author, time, text))
            for m, source, time, text in zip(messages, ids, times, texts, strict=True)
        ]
        digests = map(xxh3_64_intdigest, known_by, self._earlier_occurrences(known_by))
        return [
            Row(
                int(str(source)) if is_discord_id(m.id) else hashed_identity(digest, time),
                source,
                m.channel,
                m.parent,
                m.audience,
                m.author,
                time,
                None if m.reply_to is None else str(m.reply_to),
                bool(m.attachments),
                text,
            )
            for m, source, time, text, digest in zip(
                messages, ids, times, texts, digests, strict=True
            )
        ]

    def _earlier_occurrences(self, known_by: Sequence[bytes]) -> list[int]:
        """For each, how often the same came before it."""
        digests = np.fromiter(map(xxh3_64_intdigest, known_by), np.uint64, len(known_by))
        rows = digests.argsort(kind="stable")
        digests, earlier = digests[rows], np.empty(len(rows), np.int64)
        earlier[rows] = np.arange(len(rows)) - digests.searchsorted(digests)
        for run in self._seen:
            earlier[rows] += run.searchsorted(digests, "right") - run.searchsorted(digests)
        while self._seen and len(self._seen[-1]) <= len(digests):
            digests = np.sort(np.concatenate([self._seen.pop(), digests]))
        self._seen.append(digests)
        return earlier.tolist()
