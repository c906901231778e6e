"""Showing people's text on a terminal, where it must stay text."""

import re

from rich.text import Text

from bot.chat.surprise import Surprise, level
from markov.results import Score

# Control characters but tab and newline, marks that reorder a line, and halves of characters.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_STYLES = {
    Surprise.EXPECTED: "green",
    Surprise.UNUSUAL: "yellow",
    Surprise.SURPRISING: "red",
    Surprise.UNKNOWN: "magenta underline",
}


def printable(text: str) -> str:
    """`text`, with a replacement character for anything that a terminal would obey."""
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def scored(score: Score) -> Text:
    """Each word coloured by its surprise. Unknown words also get `(?)`, which needs no colour."""
    line = Text()
    for token in score.tokens:
        if token.token is not None:
            line.append(printable(token.space) if line else "")
            line.append(printable(token.token) + "(?)" * (not token.known), _STYLES[level(token)])
    return line
