"""The likeliest next tokens after a phrase."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from markov.index.arrays import END, START, UNKNOWN, Floats
from markov.index.table import Table
from markov.index.view import View
from markov.lm.predictor import Predictor
from markov.lm.sampling import is_plain, reshape
from markov.lm.voice import spoken
from markov.options import Settings
from markov.results import Candidate, Candidates


def next_tokens(
    predictor: Predictor, phrase: str, top: int, settings: Settings, *, speakable: bool
) -> Candidates:
    """With `speakable`, leave out what speaking would, and the probabilities of the rest alone."""
    blend = predictor.blend
    vocabulary, tokeniser = blend.corpus.vocabulary, blend.corpus.tokeniser
    # By character, a space at the end of the phrase is a token like any other.
    forms = list(phrase.lstrip()) if tokeniser.unit == "char" else tokeniser.forms(phrase)
    history = [START, *blend.token_ids(forms)]
    probability = predictor.distribution(history)
    if not is_plain(settings):
        probability = reshape(probability, settings)
    unknown = float(probability[UNKNOWN])
    probability[UNKNOWN] = 0
    order, table = _longest_match(blend.whole, history, predictor.models[0].order)
    counts = np.zeros(len(probability), np.int64)
    counts[table.token] = table.counts
    spellings = blend.corpus.spellings(blend.whole)

    def candidates() -> Iterator[Candidate]:
        for token in _likeliest_first(probability, top):
            form = int(spellings[token])
            text: str | None = vocabulary.forms[form]
            if speakable:
                text = spoken(vocabulary, form, int(vocabulary.kinds[token]), settings.rewrite)
            if text is not None and not (speakable and settings.bans.found_in(phrase + text)):
                surface = tokeniser.surface(text)
                yield Candidate(
                    None if token == END else surface,
                    probability.item(token),
                    counts.item(token),
                    text.removesuffix(surface),
                )

    if speakable and settings.bans.found_in(phrase):
        return Candidates([], unknown, order)
    return Candidates(islice(candidates(), top or None), unknown, order)


def _longest_match(view: View, history: list[int], order: int) -> tuple[int, Table]:
    for length in range(min(order - 1, len(history)), 0, -1):
        context = tuple(history[-length:])
        if view.occurs_more_than(context, 0):
            return length + 1, view.table(context)
    return 1, view.table(())


def _likeliest_first(probability: Floats, top: int) -> Iterator[int]:
    """The possible tokens. Sorting the whole vocabulary is put off until the first few run out."""
    few = min(top + 20, len(probability)) if top else len(probability)
    high = probability >= np.partition(probability, -few)[-few]
    for part in (high, ~high):
        tokens = np.flatnonzero(part & (probability > 0))
        yield from tokens[np.argsort(-probability[tokens], kind="stable")].tolist()
