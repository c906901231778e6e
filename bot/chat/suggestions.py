"""Suggesting how a phrase goes on while it is typed, as a phone's keyboard does."""

from markov.brain import Brain
from markov.options import Options

# How many of the likeliest words are searched for one that starts as typed.
_SEARCHED = 200


async def suggestions(brain: Brain, typed: str, options: Options, most: int) -> list[str]:
    """Longer phrases that start with `typed`: its last word finished, then a word added."""
    before, space, begun = typed.rpartition(" ")
    phrases = []
    if begun:
        for word, *_ in await brain.next(before, top=_SEARCHED, speakable=True, **options):
            if word and len(word) > len(begun) and word.lower().startswith(begun.lower()):
                phrases.append(before + space + begun + word[len(begun) :])
    following = await brain.next(typed, top=most, speakable=True, **options)
    return [
        *phrases[: most // 2],
        *(
            typed + each.space * bool(begun) + each.token
            for each in following
            if each.token is not None
        ),
    ][:most]
