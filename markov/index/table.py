"""Counts of n-grams: the one thing that every smoothing method reads."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from markov.index.arrays import Flags, Floats, Ints


class Table(NamedTuple):
    """N-grams of one order, a row each, sorted by context and then by token.

    A `View` makes the table of one context, and `count_ngrams` those of all contexts at once.
    """

    #: Which context the row continues, numbered below `contexts`.
    context: Ints
    token: Ints
    counts: Ints
    #: Distinct tokens seen before the n-gram. 0 where the model looks no further left: at the
    #: start of a message, and at its highest order.
    lefts: Ints
    contexts: int

    @classmethod
    def of_one_context(cls, token: Ints, counts: Ints, lefts: Ints) -> "Table":
        return cls(np.zeros(len(token), np.int32), token, counts, lefts, 1)

    @property
    def nbytes(self) -> int:
        return self.context.nbytes + self.token.nbytes + self.counts.nbytes + self.lefts.nbytes

    def as_highest_order(self) -> "Table":
        return self._replace(lefts=np.zeros(len(self.token), np.int32))

    def only(self, rows: Flags) -> "Table":
        columns = self.context, self.token, self.counts, self.lefts
        context, token, counts, lefts = (column[rows] for column in columns)
        return Table(context, token, counts, lefts, self.contexts)

    def count_of(self, token: int) -> int:
        """In the table of one context."""
        row = bisect_left(self.token.data, token)
        return int(self.counts[row]) if token in self.token.data[row : row + 1] else 0

    def total(self, values: NDArray[Any] | None = None) -> Floats:
        """For each context, the sum of `values` over its rows; by default, how many it has."""
        if self.contexts == 1:
            return np.array([len(self.token) if values is None else values.sum()], float)
        return np.bincount(self.context, values, self.contexts).astype(float, copy=False)
