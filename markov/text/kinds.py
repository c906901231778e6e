"""The kinds of token. Their numbers are stored with the index."""

from enum import IntEnum

#: What a secret is replaced by. It is a token of its own kind, and is never said.
REDACTED = "[redacted]"

#: Roughly, for wherever a length in words must serve every script and unit.
GLYPHS_PER_WORD, CHARACTERS_PER_WORD = 2, 5


class Kind(IntEnum):
    WORD = 0
    #: One character of a script written without spaces.
    GLYPH = 1
    PUNCTUATION = 2
    EMOJI = 3
    CUSTOM_EMOJI = 4
    CODE = 5
    LINK = 6
    MENTION = 7
    SPOILER = 8
    REDACTED = 9
    #: START, END and UNKNOWN, which have no text.
    RESERVED = 10
