"""Reading a model whose n-grams have all been smoothed at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from markov.index.arrays import UNKNOWN, Floats, Ints
from markov.index.census import find_rows
from markov.lm.distribution import Base, Distribution


class Smoothed(NamedTuple):
    """One order of a compiled model. Unigram probabilities are by token id, the others by row."""

    keys: Ints
    probability: Floats
    #: By context: the weight of the order below for a token never seen after it.
    backoff: Floats


class Rung(NamedTuple):
    """A text as the orders up to one see it. Each array has an entry for each position."""

    probability: Floats
    #: The number of the context before the position, or -1 if that was never seen.
    contexts: Ints
    #: The weight that this context gives to the order below.
    backoff: Floats
    #: The length of the longest learned n-gram that ends here, or 0 for an unknown word.
    order: Ints


def ladder(model: Sequence[Smoothed], tokens: Ints) -> Iterator[Rung]:
    """Score a text with each order in turn, from unigrams up."""
    unigrams, *levels = model
    # Words learned outside this view since it was compiled have ids beyond its arrays.
    tokens = np.where(tokens < len(unigrams.probability), tokens, -1)
    probability = np.where(tokens >= 0, unigrams.probability[tokens], 0)
    order = ((probability > 0) & (tokens != UNKNOWN)).astype(np.int32)
    yield Rung(probability, np.zeros(len(tokens), np.int32), np.ones(len(tokens)), order)
    # `rows` numbers the n-gram that ends at each position, or is -1 where it was never seen.
    rows = tokens
    for length, level in enumerate(levels, 2):
        contexts = np.concatenate([[-1], rows[:-1]])
        rows, backoff = np.full(len(tokens), -1), np.ones(len(tokens))
        asked = np.flatnonzero(contexts >= 0)
        rows[asked] = find_rows(level.keys, contexts[asked], tokens[asked])
        backoff[asked] = level.backoff[contexts[asked]]
        seen = np.flatnonzero(rows >= 0)
        probability, order = probability * backoff, order + (rows >= 0)
        probability[seen], order[seen] = level.probability[rows[seen]], length
        yield Rung(probability, contexts, backoff, order)


def distributions(
    model: Sequence[Smoothed], history: Sequence[int], unigrams: Base
) -> Iterator[tuple[Distribution, float]]:
    """From unigrams up to the longest context seen: its distribution, and its backoff."""
    distribution = Distribution(unigrams)
    yield distribution, 1
    for length, level in enumerate(model[1 : len(history) + 1], 1):
        context = _number(model, history[-length:])
        low, high = level.keys.searchsorted([context << 32, context + 1 << 32])
        if low == high:
            return
        tokens, backoff = level.keys[low:high] & 0xFFFFFFFF, level.backoff.item(context)
        distribution = distribution.refined(tokens, level.probability[low:high], backoff)
        yield distribution, backoff


def _number(model: Sequence[Smoothed], ngram: Sequence[int]) -> int:
    """`find_rows` down the length of one n-gram."""
    number = ngram[0]
    for level, token in zip(model[1:], ngram[1:], strict=False):
        key = number << 32 | token
        number = int(level.keys.searchsorted(key))
        if number == len(level.keys) or level.keys[number] != key:
            return -1
    return number
