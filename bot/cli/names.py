"""What a brain calls its authors and channels. After an export that is often an id, not a name."""

import re
from collections import Counter

from bot.chat.reports import counted
from bot.cli.sources import Stored

_ID = re.compile(r"(user|channel)?\d+")
_EXAMPLES = 3


def tally(source: Stored, field: str, channel: str | int | None = None) -> Counter[str]:
    """How many messages each "author" or "channel" has."""
    counts: Counter[str] = Counter()
    source.visit(lambda message: counts.update(filter(None, [getattr(message, field)])), channel)
    return counts


def hint(stored: Stored, field: str, name: str) -> str | None:
    """What to try in place of `name`, if the brain has no such author or channel."""
    counts = tally(stored, field)
    if name in counts:
        return None
    if not counts:
        return f"No message in this brain has any {field}."
    common = counts.most_common(_EXAMPLES)
    kind = "id" if any(_ID.fullmatch(known) for known, _ in common) else "name"
    examples = ", ".join(f"{known} ({counted(count, 'message')})" for known, count in common)
    return (
        f"There is no {field} {name!r}. This brain knows them by {kind}, such as {examples}. "
        f"`markov stats --by {field}` lists them all."
    )
