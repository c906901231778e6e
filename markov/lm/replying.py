"""Replying: say something that builds on the prompt."""

from collections.abc import Sequence

from markov.lm.draft import Draft
from markov.lm.speaker import Speaker


def reply(speaker: Speaker, prompt: str, history: Sequence[str]) -> tuple[Draft, float]:
    blend = speaker.blend
    forms = blend.corpus.tokeniser.forms(prompt)
    known = [
        (count, form)
        for form, token in zip(forms, blend.token_ids(forms), strict=True)
        if form.strip().isalnum() and (count := len(blend.whole.occurrences((token,))))
    ]
    if not known:
        return speaker.generate(), 0.0
    return speaker.about(min(known)[1]), 1.0
