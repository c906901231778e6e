"""Finding brackets, quotes and Discord markup that are opened or closed but not both."""

from collections.abc import Sequence

_OPENER_OF = dict(zip(")]}”»）」』】》", "([{“«（「『【《", strict=True))
_OPENERS = frozenset(_OPENER_OF.values())
_TOGGLES = frozenset(["*", "**", "***", "_", "__", "~~", '"'])
# Whole code spans and spoilers are single tokens, so one of these alone is always a stray.
_STRAYS = frozenset(["`", "``", "```", "||"])
_MARKS = frozenset(_OPENER_OF) | _OPENERS | _TOGGLES | _STRAYS


def unmatched(forms: Sequence[str]) -> list[int]:
    """The places in `forms` of the marks that lack a partner."""
    strays: list[int] = []
    opened: list[tuple[str, int]] = []
    for place, form in enumerate(forms):
        mark = form.lstrip()
        if mark not in _MARKS:
            continue
        innermost = opened[-1][0] if opened else None
        hugs_next = place + 1 < len(forms) and not forms[place + 1][:1].isspace()
        if innermost == _OPENER_OF.get(mark, "") or (mark in _TOGGLES and innermost == form):
            opened.pop()
        elif mark in _OPENERS or (mark in _TOGGLES and hugs_next):
            opened.append((mark, place))
        else:
            strays.append(place)
    return strays + [place for _, place in opened]
