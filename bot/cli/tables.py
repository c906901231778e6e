"""Results as plain columns."""

from collections.abc import Iterable, Sequence

from bot.cli.output import say

_WHITE_SPACE = str.maketrans({" ": "␣", "\n": "↵", "\t": "⇥", "\r": "␍"})
# One long token must not push every other line's columns off the screen.
_WIDEST = 40


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], sides: str) -> None:
    say(columns([headings, *rows], sides))


def columns(lines: Sequence[Sequence[str]], sides: str) -> str:
    """`sides` has `<` or `>` for each column. A rich Table is too slow for a whole vocabulary."""
    from rich.cells import cell_len

    widths = [min(max(map(cell_len, column)), _WIDEST) for column in zip(*lines, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        padding = " " * (width - cell_len(cell))
        return cell + padding if side == "<" else padding + cell

    return "\n".join("  ".join(map(padded, line, widths, sides)).rstrip() for line in lines)


def visible(token: str) -> str:
    """By character, a space is a token, and has to be seen."""
    return token.translate(_WHITE_SPACE)


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 or not share else f"{100 * share:.2g}%"
