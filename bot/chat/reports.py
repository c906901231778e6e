"""What `/next`, `/stats` and "why" say, as rows for a front end to lay out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from markov.message import Message, MessageId
from markov.results import Candidates, Piece, Stats

# `markov --help` loads this module, and must not wait for the database's libraries.
if TYPE_CHECKING:
    from markov.brain import Brain

_BAR_WIDTH = 10


class NextRow(NamedTuple):
    token: str
    percent: str
    bar: str


class Source(NamedTuple):
    piece: Piece
    #: None if the piece was typed, or if its message is no longer stored.
    message: Message | None

    @property
    def absence(self) -> str:
        """What to say in place of the message, when there is none."""
        return "given to me" if self.piece.source is None else "from a message that is gone"


def next_rows(candidates: Candidates) -> list[NextRow]:
    return [
        NextRow(
            "(end of message)" if candidate.token is None else candidate.token,
            f"{100 * candidate.probability:.1f} %",
            "█" * round(_BAR_WIDTH * candidate.probability / candidates[0].probability),
        )
        for candidate in candidates
    ]


def stats_rows(stats: Stats) -> list[tuple[str, str]]:
    counts = {
        "Messages": stats.messages,
        "Tokens": stats.tokens,
        "Vocabulary": stats.vocabulary,
        "Authors": stats.authors,
        "Channels": stats.channels,
    }
    return [(name, f"{count:,}") for name, count in counts.items()]


async def sources(brain: "Brain", pieces: Sequence[Piece]) -> list[Source]:
    """Looked up afresh, so that a forgotten message is never shown."""
    ids = [piece.source for piece in pieces if piece.source is not None]
    stored: dict[tuple[MessageId | None, str | None], Message] = {}
    # One at a time: given several ids, SQLite reads the whole brain instead of using its index.
    for id in dict.fromkeys(ids):
        found = [message async for message in brain.messages(message=id)]
        # Two files can use the same id, so the channel helps to tell their messages apart.
        stored.update({(id, message.channel): message for message in found})
    return [Source(piece, stored.get((piece.source, piece.channel))) for piece in pieces]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
