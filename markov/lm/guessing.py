"""A model's first three guesses at every position of a text, without a distribution for each."""

from collections.abc import Sequence

import numpy as np

from markov.index.arrays import UNKNOWN, Floats, Ints, pairs, ranges
from markov.index.census import find_rows
from markov.lm.compiled import Smoothed, ladder
from markov.lm.ngram import NgramModel, histories

GUESSES = 3
_NO_GUESS = -1


def guesses_in(distribution: Floats, count: int = GUESSES) -> Ints:
    """The likeliest tokens, as `next` lists them: never the unknown word, and ties to the older."""
    values = distribution.copy()
    values[UNKNOWN] = 0
    guesses = np.full(count, _NO_GUESS)
    for place in range(count):
        if values[best := values.argmax()] > 0:
            guesses[place], values[best] = best, 0
    return guesses


def guesses(model: NgramModel, tokens: Ints, token_ids: int) -> Ints:
    """`guesses_in` the model's distribution, a line for each position."""
    levels = model.compiled(token_ids)
    contexts = [rung.contexts for rung in ladder(levels, tokens)]
    result = np.empty((len(tokens), GUESSES), np.int64)
    unsure, width = np.arange(len(tokens)), GUESSES
    # One round settles an interpolated model. Katz can demote the lower order's favourites, and
    # then a longer list of those is needed.
    while len(unsure):
        best, values, bound = _shortlists(levels, [c[unsure] for c in contexts], width)
        result[unsure] = np.where(values > 0, best, _NO_GUESS)[:, :GUESSES]
        unsure, width = unsure[values[:, GUESSES - 1] < bound], 3 * width
    for position, history in histories(tokens, model.openings(tokens)):
        result[position] = guesses_in(model.distribution(history, token_ids).by_id(token_ids))
    return result


def _shortlists(
    levels: Sequence[Smoothed], contexts: Sequence[Ints], width: int
) -> tuple[Ints, Floats, Floats]:
    """For each position: `width` likely tokens, their probabilities, and a bound on any other's."""
    first = guesses_in(levels[0].probability, width)
    first_values = np.where(first >= 0, levels[0].probability[first], 0)
    lines = len(contexts[0]), 1
    best, values = np.tile(first, lines), np.tile(first_values, lines)
    bound = values[:, -1].copy()
    for level, context in zip(levels[1:], contexts[1:], strict=True):
        positions = np.flatnonzero(context >= 0)
        distinct, example, which = np.unique(context[positions], True, True)
        lower, backoff = positions[example], level.backoff[distinct]
        # The likeliest either followed this context, or are the order below's that did not.
        seen, seen_values = _best_seen(level, distinct, width)
        unseen = find_rows(level.keys, distinct.repeat(width), best[lower].ravel()) < 0
        unseen_values = values[lower] * backoff[:, None] * unseen.reshape(-1, width)
        both, both_values = np.hstack([seen, best[lower]]), np.hstack([seen_values, unseen_values])
        kept = np.lexsort((both, -both_values))[:, :width]
        both, both_values = (np.take_along_axis(array, kept, 1) for array in (both, both_values))
        bound[positions] = np.maximum(both_values[:, -1], backoff * bound[lower])[which]
        best[positions], values[positions] = both[which], both_values[which]
    return best, values, bound


def _best_seen(level: Smoothed, contexts: Ints, width: int) -> tuple[Ints, Floats]:
    """The likeliest `width` of the tokens seen after each context, padded with probability 0."""
    best, values = np.full((len(contexts), width), _NO_GUESS), np.zeros((len(contexts), width))
    low, high = (level.keys.searchsorted(pairs(contexts + n, 0 * contexts)) for n in (0, 1))
    filled = np.flatnonzero(high > low)
    if len(filled):
        sizes = (high - low)[filled]
        rows, starts = ranges(low[filled], sizes), np.cumsum(sizes) - sizes
        tokens = level.keys[rows] & 0xFFFFFFFF
        left = np.where(tokens == UNKNOWN, 0, level.probability[rows])
        for place in range(min(width, sizes.max())):
            highest = np.maximum.reduceat(left, starts)
            tied = np.flatnonzero(left == highest.repeat(sizes))
            winners = tied[tied.searchsorted(starts)]
            best[filled, place], values[filled, place] = tokens[winners], highest
            left[winners] = 0
    return best, values
