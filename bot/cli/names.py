"""Hints for an author or a channel that matches nothing. An export often has ids, not names."""

import re
from collections import Counter
from typing import TYPE_CHECKING

from bot.chat.reports import counted

if TYPE_CHECKING:
    from markov import Brain

FILE_HINT = (
    "Authors and channels from Discord are known by id. "
    "`markov stats --by author` and `--by channel` list them."
)

_ID = re.compile(r"(user|channel)?\d+")
_EXAMPLES = 3


async def hint(brain: "Brain", author: str | int | None, channel: str | int | None) -> str | None:
    """What to try instead, if the brain has no such author or no such channel."""
    if author is not None and not await brain.count(author=author):
        return await _instead_of(brain, "author", author)
    if channel is not None and not await brain.count(channel=channel):
        return await _instead_of(brain, "channel", channel)
    return None


async def _instead_of(brain: "Brain", field: str, name: str | int) -> str:
    counts: Counter[str] = Counter()
    async for message in brain.messages():
        if known := getattr(message, field):
            counts[known] += 1
    if not (common := counts.most_common(_EXAMPLES)):
        return f"There is no {field} {name!r}. No message in this brain has one."
    kind = "id" if any(_ID.fullmatch(known) for known, _ in common) else "name"
    examples = ", ".join(f"{known} ({counted(count, 'message')})" for known, count in common)
    return (
        f"There is no {field} {name!r}. This brain knows them by {kind}, such as {examples}. "
        f"`markov stats --by {field}` lists them all."
    )
