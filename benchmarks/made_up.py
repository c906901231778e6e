"""Endless chat whose vocabulary keeps growing, as a real server's does."""

import itertools
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np

from markov import Message

_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
_COMMON_WORDS = 5000
# Each stretch of this many messages has rare words and authors of its own.
_ERA = 50_000
_ids = itertools.count(10**18)


def word(rank: int) -> str:
    rest, last = divmod(rank, len(_SYLLABLES))
    return (word(rest) if rest else "") + _SYLLABLES[last]


def chat(seed: int) -> Iterator[Message]:
    """Endless messages of 11 words on average. Zipf's law keeps the vocabulary growing."""
    rng, common = np.random.default_rng(seed), [word(rank) for rank in range(500)]
    while True:
        ranks = rng.zipf(1.3, rng.integers(2, 21)).tolist()
        yield Message(
            " ".join([common[rank] if rank < 500 else word(rank % 10**9) for rank in ranks]),
            next(_ids),
            channel=str(10**17 + ranks[0] % 20),
            author=str(2 * 10**17 + ranks[1] % 5000),
            time=datetime.now(UTC),
        )


def chat_like(corpus: list[Message]) -> Iterator[Message]:
    """Each joins the start of one message to the end of another, with half its rare words new."""
    rng, lines = random.Random(0), [message.text.split() for message in corpus]
    common = dict(Counter(word for line in lines for word in line).most_common(_COMMON_WORDS))
    for number in range(10**9):
        model, era = corpus[number % len(corpus)], number // _ERA
        head, tail = lines[number % len(corpus)], rng.choice(lines)
        words = head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :]
        text = " ".join(w if w in common or rng.random() < 0.5 else f"e{era}{w}" for w in words)
        yield Message(text, number, model.channel, f"{model.author}-{era}", model.time)


def write_chat(file: Path, messages: Iterable[Message], count: int) -> Path:
    with file.open("wb") as lines:
        lines.writelines(msgspec.json.encode(m) + b"\n" for m in itertools.islice(messages, count))
    return file
