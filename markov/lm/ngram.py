"""A smoothed n-gram model of one view."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from markov.index.arrays import END, START, UNKNOWN, Floats, Ints
from markov.index.census import Level, count_ngrams
from markov.index.table import Table
from markov.index.view import View
from markov.lm import compiled
from markov.lm.compiled import Smoothed
from markov.lm.conversation import message_starts
from markov.lm.smoothing import METHODS, Constants

# Counting a whole view costs about as much as one distribution for each this many of its positions.
_POSITIONS_PER_DISTRIBUTION = 4000
# A view this small is fitted again after any change; a larger one, when this share has changed.
_ALWAYS_REFIT = 100_000
# The share is above a merge's, so a whole brain is fitted beside its merge and no question waits.
_REFIT_SHARE = 0.25


class Prediction(NamedTuple):
    """For each position of a text, as in `Rung`; the entries for START mean nothing."""

    probability: Floats
    order: Ints


def is_stale(view: View, changes: int | None) -> bool:
    """Whether constants that were fitted when `view.changes` was `changes` are too old to use."""
    if changes is None:
        return True
    allowed = 0 if view.size < _ALWAYS_REFIT else _REFIT_SHARE * view.size
    return view.changes - changes > allowed


def histories(tokens: Ints, positions: Ints) -> Iterator[tuple[int, list[int]]]:
    """Each of `positions` with the tokens before it, from its message's START."""
    for position, start in zip(positions, message_starts(tokens)[positions], strict=True):
        yield int(position), tokens[start:position].tolist()


class NgramModel:
    """Follows its view as that changes.

    A long text is answered from all n-grams smoothed at once, and so is anything else until the
    view changes. Then a context is answered from the view's tables, which are always current.
    Both ways go through the same formula.
    """

    def __init__(
        self, view: View, smoothing: str, order: int, k: float = 1, *, boundaries: bool = True
    ) -> None:
        self.view = view
        self.order = order
        self.boundaries = boundaries
        self._smoothing = smoothing
        self._method = METHODS[smoothing]
        self._k = k
        self._discounts = [np.empty(0)] * order
        self._fitted_at: int | None = None
        self._compiled: list[Smoothed] = []
        self._compiled_at: int | None = None
        # A value of `view.changes`, and how many distributions came from tables while it held.
        self._asked = 0, 0
        self._unigrams: tuple[tuple[int, bool], Floats, int] | None = None

    def of(self, view: View) -> "NgramModel":
        return NgramModel(view, self._smoothing, self.order, self._k, boundaries=self.boundaries)

    def distribution(self, history: Sequence[int], token_ids: int) -> Floats:
        """The probability of each id below `token_ids` after `history`, which opens with START."""
        *_, (distribution, _) = self.distributions(history, token_ids)
        return distribution

    def distributions(
        self, history: Sequence[int], token_ids: int
    ) -> Iterator[tuple[Floats, float]]:
        """From unigrams up to the longest context seen: its distribution, and its backoff."""
        if self._is_worth_compiling(1):
            self.compile(token_ids)
        highest = min(self.order, len(history)) if self._shortens else self.order
        if self._is_compiled and highest == self.order:
            yield from compiled.distributions(self._compiled, history, token_ids)
            return
        state = self.view.changes, highest == 1
        self._asked = self.view.changes, self._asked_lately + 1
        if not self._unigrams or self._unigrams[0] != state:
            self._unigrams = state, *self._smooth_unigrams(self._table((), highest))
        _, unigrams, vocabulary = self._unigrams
        distribution = np.zeros(token_ids)
        distribution[: len(unigrams)] = unigrams
        yield distribution, 1
        for order, table in enumerate(self._tables(history, highest), 2):
            seen, backoff = self._smooth(table, distribution[table.token], order, vocabulary)
            distribution = distribution * backoff[0]
            distribution[table.token] = seen
            yield distribution, backoff[0]

    def longest_match(self, history: Sequence[int]) -> tuple[int, Table]:
        """The highest order whose context was seen, and what followed that."""
        tables = self._tables(history, self.order)
        return len(tables) + 1, tables[-1] if tables else self._table((), self.order)

    def predict(self, tokens: Ints, token_ids: int) -> Prediction:
        """Score whole messages, each from START to END."""
        if not self._is_compiled and not self._is_worth_compiling(len(tokens)):
            return self.predict_each(tokens, lambda history: self.distribution(history, token_ids))
        for rung in compiled.ladder(self.compiled(token_ids), tokens):
            prediction = Prediction(rung.probability, rung.order)
        for position, history in histories(tokens, self.openings(tokens)):
            distribution = self.distribution(history, token_ids)
            prediction.probability[position] = distribution[tokens[position]]
        return prediction

    def predict_each(self, tokens: Ints, distribution: Callable[[list[int]], Floats]) -> Prediction:
        """`predict` a position at a time, which is quicker for a short text."""
        prediction = Prediction(np.zeros(len(tokens)), np.zeros(len(tokens), np.int32))
        for position, history in histories(tokens, np.flatnonzero(tokens != START)):
            token = tokens[position]
            probability = prediction.probability[position] = distribution(history)[token]
            longer = sum(token in table.token for table in self._tables(history, self.order))
            known = token != UNKNOWN and (probability > 0 or self.view.has(int(token)))
            prediction.order[position] = longer + known
        return prediction

    def openings(self, tokens: Ints) -> Ints:
        """The positions that `ladder` cannot answer, because they need a lower-order model."""
        if not self._shortens:
            return np.empty(0, np.int32)
        depth = np.arange(len(tokens)) - message_starts(tokens)
        return np.flatnonzero((depth > 0) & (depth < self.order))

    def compiled(self, token_ids: int) -> list[Smoothed]:
        return self._compiled if self._is_compiled else self.compile(token_ids)

    def compile(self, token_ids: int, levels: Sequence[Level] | None = None) -> list[Smoothed]:
        """Smooth every n-gram, fitting first if due. `levels` saves counting them again."""
        levels = levels or count_ngrams(self.view, self.order, token_ids, self.boundaries)
        # Only a change of text may change the constants, or asking would alter later answers.
        if self._method.fit and is_stale(self.view, self._fitted_at):
            self._discounts = [self._method.fit(level.table) for level in levels]
            self._fitted_at = self.view.changes
        unigrams, vocabulary = self._smooth_unigrams(levels[0].table)
        unigrams = np.pad(unigrams, (0, token_ids - len(unigrams)))
        smoothed = [Smoothed(levels[0].keys, unigrams, np.ones(1))]
        for order, level in enumerate(levels[1:], 2):
            lower = smoothed[-1].probability[level.suffix]
            smoothed.append(
                Smoothed(level.keys, *self._smooth(level.table, lower, order, vocabulary))
            )
        self._compiled, self._compiled_at, self._unigrams = smoothed, self.view.changes, None
        return smoothed

    def release(self) -> None:
        """Give up the compiled n-grams, which are large, and keep the fitted constants."""
        self._compiled, self._asked, self._unigrams = [], (0, 0), None

    def _is_worth_compiling(self, distributions: int) -> bool:
        """Whether constants are due, or so many more answers from tables would cost as much."""
        if self._is_compiled:
            return False
        if self._method.fit and is_stale(self.view, self._fitted_at):
            return True
        return (self._asked_lately + distributions) * _POSITIONS_PER_DISTRIBUTION > self.view.size

    @property
    def _asked_lately(self) -> int:
        changes, count = self._asked
        return count if changes == self.view.changes else 0

    @property
    def _is_compiled(self) -> bool:
        return bool(self._compiled) and self._compiled_at == self.view.changes

    @property
    def _shortens(self) -> bool:
        """Add-k has no lower orders, so with no START a short history needs a shorter model."""
        return self._smoothing == "add-k" and not self.boundaries

    def _tables(self, history: Sequence[int], highest: int) -> list[Table]:
        """The table of each ending of `history` that was learned, from one token up."""
        tables = []
        for length in range(1, min(highest - 1, len(history) - (not self.boundaries)) + 1):
            table = self._table(tuple(history[-length:]), highest)
            if not len(table.token):
                break
            tables.append(table)
        return tables

    def _table(self, context: tuple[int, ...], highest: int) -> Table:
        table = self.view.table(context)
        if not self.boundaries:
            table = table.only(table.token != END)
        return table.as_highest_order() if len(context) + 1 == highest else table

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
