"""Ready-made tokens as one text, so that a token may have spaces in it."""

from collections.abc import Iterable

from markov.errors import InputError

_SEPARATOR = "\x1f"


def join(tokens: Iterable[str]) -> str:
    if isinstance(tokens, Iterable) and not isinstance(tokens, str):
        listed = list(tokens)
        if all(isinstance(token, str) and _SEPARATOR not in token for token in listed):
            return _SEPARATOR.join([*listed, ""])
    raise InputError("Each message must be a list of strings, with no U+001F in them.")


def split(text: str) -> list[str]:
    """The inverse of `join`. Any other text, such as a question, is split on white space."""
    return text.split(_SEPARATOR)[:-1] if _SEPARATOR in text else text.split()
