"""A view: the index as it would be if it held only some of its messages."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from markov.index.arrays import END, START, Context, Flags, Ints, pairs, run_starts
from markov.index.index import Index
from markov.index.table import Table

T = TypeVar("T")
Number = TypeVar("Number", bound=np.generic)

# Up to this many occurrences, a Python list is quicker than an array and not worth remembering.
_FEW = 24
_REMEMBERED_ANSWERS = 8192


class Numbering(NamedTuple):
    #: The messages shown, in order. A message's place in this is its *rank*.
    messages: Ints
    #: The rank of each message that is shown.
    rank_of: Ints


class View:
    """Answers depend only on the messages shown and their order, never on base, delta or merge.

    `shown` has a flag for each message. `size` counts their positions, and `changes` the
    positions that have come or gone, so that what was derived from a view can tell its age.
    """

    def __init__(self, index: Index, shown: Flags) -> None:
        self.index = index
        self.changes = 0
        self.size = int(np.diff(index.starts)[shown].sum())
        self._answers: dict[tuple[str, Context], Any] = {}
        self._remembered_size = 0
        # Totals over the whole view, each with the flags that it was last counted for.
        self._totals: dict[str, tuple[Flags, Ints]] = {}
        self._set(shown)

    def show(self, shown: Flags) -> None:
        """Change the messages shown, keeping every answer that the change cannot touch."""
        came, gone = _difference(self.shown, shown)
        self._set(shown)
        touched = self.index.positions_of(np.concatenate([came, gone]))
        if len(touched):
            self.changes += len(touched)
            self.size += int(self.index.lengths(came).sum() - self.index.lengths(gone).sum())
            tokens = set(np.unique(self.index.tokens[touched]).tolist())
            self._answers = {
                key: answer
                for key, answer in self._answers.items()
                if not tokens.issuperset(key[1])
            }

    def occurrences(self, context: Context) -> Sequence[int]:
        """The positions where `context` starts, in the order learned."""
        remembered: Sequence[int] | None = self._answers.get(("occurrences", context))
        if remembered is not None:
            return remembered
        positions = self.index.positions(context)
        if len(positions) <= _FEW:
            shown, owner_at = self._shown_at, self.index.owner_at
            return sorted(
                [position for position in positions.tolist() if shown[owner_at[position]]]
            )

        def select() -> Sequence[int]:
            ordered = np.sort(positions)
            return ordered[self.shown[self.index.owners[ordered]]].data

        return self._remember("occurrences", context, select)

    def positions(self, context: Context) -> Ints:
        return np.asarray(self.occurrences(context), np.int32)

    def numbering(self) -> Numbering:
        """For telling how far apart two messages are, when hidden ones must not count."""
        return self._remember(
            "numbering",
            (),
            lambda: Numbering(np.flatnonzero(self.shown), self.shown.cumsum(dtype=np.int32) - 1),
        )

    def has(self, token: int) -> bool:
        return self.occurs_more_than((token,), 0)

    def occurs_more_than(self, context: Context, times: int) -> bool:
        positions = self.index.positions(context)
        # A common context is nearly always settled by its first few occurrences.
        return any(
            np.count_nonzero(self.shown[self.index.owners[some]]) > times
            for some in (positions[: times + 64], positions)
        )

    def table(self, context: Context) -> Table:
        """The tokens that follow `context`."""
        return self._remember("table", context, lambda: self._count(context))

    def table_before(self, context: Context) -> Table:
        """The tokens that precede `context`."""

        def count() -> Table:
            before = self.index.tokens[self.positions(context) - 1]
            token, counts = np.unique(before, return_counts=True)
            return Table.of_one_context(token, counts, np.zeros_like(counts))

        return self._remember("before", context, count)

    def token_counts(self, size: int = 0) -> Ints:
        """How often each token id occurs, in an array of at least `size`."""
        return self._total("tokens", size, self.index.tokens)

    def form_counts(self, size: int) -> Ints:
        return self._total("forms", size, self.index.forms)

    def _count(self, context: Context) -> Table:
        if not context:
            counts = self.token_counts()
            token = np.flatnonzero(counts)
            token = token[token != START]
            return Table.of_one_context(token, counts[token], self._left_counts(len(counts))[token])
        positions, tokens = self.positions(context), self.index.tokens
        both = np.sort(pairs(tokens[positions + len(context)], tokens[positions - 1]))
        rows = np.flatnonzero(run_starts(both >> 32))
        lefts = np.add.reduceat(run_starts(both), rows, dtype=np.int32) * (context[0] != START)
        return Table.of_one_context(both[rows] >> 32, np.diff(rows, append=len(both)), lefts)

    def _left_counts(self, size: int) -> Ints:
        """For each token id, how many distinct tokens precede it."""
        if "lefts" in self._totals:
            counted, lefts = self._totals["lefts"]
            came, gone = _difference(counted, self.shown)
            if (len(came) + len(gone)) * 500 < np.count_nonzero(self.shown):
                lefts = _padded(lefts, size)
                gained = Counter(self._bigrams(self.index.positions_of(came)).tolist())
                gained.subtract(self._bigrams(self.index.positions_of(gone)).tolist())
                for key, gain in gained.items():
                    bigram = divmod(key, 1 << 32)
                    if gain and not self.occurs_more_than(bigram, max(gain, 0)):
                        lefts[bigram[1]] += 1 if gain > 0 else -1
                self._totals["lefts"] = self.shown, lefts
                return lefts
        bigrams = np.sort(self._bigrams(np.flatnonzero(self.index.spread(self.shown))))
        lefts = np.bincount(bigrams[run_starts(bigrams)] & 0xFFFFFFFF, minlength=size)
        self._totals["lefts"] = self.shown, lefts
        return lefts

    def _bigrams(self, positions: Ints) -> Ints:
        tokens = self.index.tokens
        positions = positions[tokens[positions] != END]
        return pairs(tokens[positions], tokens[positions + 1])

    def _total(self, name: str, size: int, values: Ints) -> Ints:
        """A histogram of `values` over the positions shown, brought up to date by difference."""
        if name not in self._totals:
            total = np.bincount(values[self.index.spread(self.shown)])
        else:
            counted, total = self._totals[name]
            if counted is not self.shown:
                for messages, sign in zip(_difference(counted, self.shown), (1, -1), strict=True):
                    change = np.bincount(values[self.index.positions_of(messages)])
                    total = _padded(total, len(change))
                    total[: len(change)] += sign * change
        total = _padded(total, size)
        self._totals[name] = self.shown, total
        return total

    def _remember(self, name: str, context: Context, compute: Callable[[], T]) -> T:
        if (name, context) not in self._answers:
            answer, size = compute(), self.index.count(context) if context else 0
            if size <= _FEW and context:
                return answer
            too_large = self._remembered_size > 3 * len(self.index)
            if too_large or len(self._answers) > _REMEMBERED_ANSWERS:
                self._answers, self._remembered_size = {}, 0
            self._answers[name, context] = answer
            self._remembered_size += size
        return cast(T, self._answers[name, context])

    def _set(self, shown: Flags) -> None:
        self.shown = shown
        self.messages = int(np.count_nonzero(shown))
        self._shown_at = shown.data


def _difference(before: Flags, after: Flags) -> tuple[Ints, Ints]:
    """The messages that came and those that went."""
    changed = np.flatnonzero(_padded(before, len(after)) != after)
    return changed[after[changed]], changed[~after[changed]]


def _padded(array: NDArray[Number], size: int) -> NDArray[Number]:
    if len(array) >= size:
        return array
    return np.concatenate([array, np.zeros(size - len(array), array.dtype)])
