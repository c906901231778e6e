"""A smoothed n-gram model of one view."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from markov.index.arrays import START, UNKNOWN, Floats, Ints
from markov.index.census import Level, count_ngrams, find_rows
from markov.index.table import Table
from markov.index.view import View
from markov.lm.smoothing import METHODS, Constants

# Counting a whole view costs about as much as one distribution for each this many of its positions.
_POSITIONS_PER_DISTRIBUTION = 4000
# A view this small is fitted again after any change; a larger one, when this share has changed.
_ALWAYS_REFIT = 100_000
_REFIT_SHARE = 0.05


class Smoothed(NamedTuple):
    """One order of a compiled model. Unigram probabilities are by token id, the others by row."""

    keys: Ints
    probability: Floats
    #: By context: the weight of the order below for a token never seen after it.
    backoff: Floats


class Prediction(NamedTuple):
    """For each position of a text; the entries for START mean nothing."""

    probability: Floats
    #: The length of the longest learned n-gram that ends here, or 0 for an unknown word.
    order: Ints


def is_stale(view: View, changes: int | None) -> bool:
    """Whether constants that were fitted when `view.changes` was `changes` are too old to use."""
    if changes is None:
        return True
    allowed = 0 if view.size < _ALWAYS_REFIT else _REFIT_SHARE * view.size
    return view.changes - changes > allowed


class NgramModel:
    """Follows its view as that changes.

    One context is answered from the view's tables, which are always current. A long text is
    answered from all n-grams smoothed at once. Both go through the same formula.
    """

    def __init__(self, view: View, smoothing: str, order: int, k: float = 1) -> None:
        self.view = view
        self.order = order
        self._method = METHODS[smoothing]
        self._k = k
        self._discounts = [np.empty(0)] * order
        self._fitted_at: int | None = None
        self._compiled: list[Smoothed] = []
        self._unigrams: tuple[int, Floats, int] | None = None

    def distribution(self, history: Sequence[int], token_ids: int) -> Floats:
        """The probability of each id below `token_ids` after `history`, which opens with START."""
        if self._method.fit and is_stale(self.view, self._fitted_at):
            self.compile(token_ids)
        if not self._unigrams or self._unigrams[0] != self.view.changes:
            self._unigrams = self.view.changes, *self._smooth_unigrams(self._table(()))
        _, unigrams, vocabulary = self._unigrams
        distribution = np.zeros(token_ids)
        distribution[: len(unigrams)] = unigrams
        for order, table in enumerate(self.tables(history), 2):
            seen, backoff = self._smooth(table, distribution[table.token], order, vocabulary)
            distribution *= backoff[0]
            distribution[table.token] = seen
        return distribution

    def tables(self, history: Sequence[int]) -> list[Table]:
        """The table of each ending of `history` that was learned, from one token up."""
        tables = []
        for length in range(1, min(self.order - 1, len(history)) + 1):
            table = self._table(tuple(history[-length:]))
            if not len(table.token):
                break
            tables.append(table)
        return tables

    def predict(self, tokens: Ints, token_ids: int) -> Prediction:
        """Score whole messages, each from START to END."""
        current = bool(self._compiled) and self._fitted_at == self.view.changes
        if not current:
            due = self._method.fit and is_stale(self.view, self._fitted_at)
            if not due and len(tokens) * _POSITIONS_PER_DISTRIBUTION < self.view.size:
                return self._predict_from_tables(tokens, token_ids)
            self.compile(token_ids)
        return self._predict_from_compiled(tokens)

    def compile(self, token_ids: int, levels: Sequence[Level] | None = None) -> list[Smoothed]:
        """Fit the constants and smooth every n-gram. `levels` saves counting them again."""
        levels = levels or count_ngrams(self.view, self.order, token_ids)
        if self._method.fit:
            self._discounts = [self._method.fit(level.table) for level in levels]
        unigrams, vocabulary = self._smooth_unigrams(levels[0].table)
        unigrams = np.pad(unigrams, (0, token_ids - len(unigrams)))
        compiled = [Smoothed(levels[0].keys, unigrams, np.ones(1))]
        for order, level in enumerate(levels[1:], 2):
            lower = compiled[-1].probability[level.suffix]
            compiled.append(
                Smoothed(level.keys, *self._smooth(level.table, lower, order, vocabulary))
            )
        self._compiled, self._fitted_at, self._unigrams = compiled, self.view.changes, None
        return compiled

    def release(self) -> None:
        """Give up the compiled n-grams, which are large, and keep the fitted constants."""
        self._compiled = []

    def _predict_from_compiled(self, tokens: Ints) -> Prediction:
        unigrams = self._compiled[0]
        # Words learned outside this view since it was compiled have ids beyond its arrays.
        tokens = np.where(tokens < len(unigrams.probability), tokens, -1)
        probability = np.where(tokens >= 0, unigrams.probability[tokens], 0)
        order = ((probability > 0) & (tokens != UNKNOWN)).astype(np.int32)
        # `rows` numbers the n-gram that ends at each position, or is -1 where it was never seen.
        rows, contexts = tokens, np.full(len(tokens), -1)
        for length, level in enumerate(self._compiled[1:], 2):
            contexts[1:] = rows[:-1]
            rows = np.full(len(tokens), -1)
            asked = np.flatnonzero(contexts >= 0)
            rows[asked] = find_rows(level.keys, contexts[asked], tokens[asked])
            probability[asked] *= level.backoff[contexts[asked]]
            seen = np.flatnonzero(rows >= 0)
            probability[seen], order[seen] = level.probability[rows[seen]], length
        return Prediction(probability, order)

    def _predict_from_tables(self, tokens: Ints, token_ids: int) -> Prediction:
        prediction = Prediction(np.zeros(len(tokens)), np.zeros(len(tokens), np.int32))
        history: list[int] = []
        for position, token in enumerate(tokens.tolist()):
            if token == START:
                history = []
            else:
                probability = self.distribution(history, token_ids)[token]
                longer = sum(token in table.token for table in self.tables(history))
                prediction.probability[position] = probability
                prediction.order[position] = longer + (probability > 0 and token != UNKNOWN)
            history.append(token)
        return prediction

    def _table(self, context: tuple[int, ...]) -> Table:
        table = self.view.table(context)
        return table.as_highest_order() if len(context) + 1 == self.order else table

    def _smooth_unigrams(self, table: Table) -> tuple[Floats, int]:
        """Probabilities by token id, and V. Tokens outside the view have none."""
        vocabulary = len(table.token) + (UNKNOWN not in table.token[:2])
        uniform = 1 / vocabulary
        seen, backoff = self._smooth(table, np.full(len(table.token), uniform), 1, vocabulary)
        unigrams = np.zeros(max(table.token.max(initial=0), UNKNOWN) + 1)
        unigrams[UNKNOWN] = backoff[0] * uniform
        unigrams[table.token] = seen
        return unigrams, vocabulary

    def _smooth(
        self, table: Table, lower: Floats, order: int, vocabulary: int
    ) -> tuple[Floats, Floats]:
        constants = Constants(vocabulary, self._k, self._discounts[order - 1])
        return self._method.smooth(table, lower, constants)
