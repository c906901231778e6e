"""The token arrays and their suffix array: where every context, of any length, occurs."""

import copy
from bisect import bisect_left, bisect_right

import numpy as np

from markov.index.arrays import END, START, Columns, Context, Flags, Ints, ranges
from markov.index.suffixes import insert_suffixes, sort_suffixes

#: The occurrences of one context: its slice of the base, then its slice of the delta.
Span = tuple[int, int, int, int]

_REMEMBERED_SPANS = 50_000
_REMEMBERED_DEPTH = 16
# Inserting one position costs about as much as sorting this many.
_INSERT_COST = 100


class Index:
    """Messages as integers. It only grows; which messages count is decided by a `View`.

    By position: `tokens` is the folded token, `forms` its spelling and spacing, and `owners` the
    number of its message. `starts[m]` is where message m begins, with one more entry at the end.
    `base` and `delta` hold every position, each sorted by the tokens from there on: `base` for
    the messages that the index was made with, and `delta` for those appended since.
    """

    def __init__(self, tokens: Ints, forms: Ints, base: Ints | None = None) -> None:
        self._starts = Columns({"start": np.zeros(1, np.int32)})
        self._positions = Columns({"token": tokens, "form": forms, "owner": self._number(tokens)})
        self.base = sort_suffixes(tokens) if base is None else base
        self._delta: Ints = np.empty(0, np.int32)
        self._refresh()

    def __len__(self) -> int:
        return len(self._positions)

    @property
    def nbytes(self) -> int:
        return self._positions.nbytes + self._starts.nbytes + self.base.nbytes + self._delta.nbytes

    def append(self, tokens: Ints, forms: Ints) -> None:
        """Add whole messages. They are sorted when the next question needs them."""
        self._positions.append(token=tokens, form=forms, owner=self._number(tokens))
        self._refresh()

    def copy(self) -> "Index":
        """It shares the arrays, whose entries never change. Appending to it will replace them."""
        other = copy.copy(self)
        other._starts = Columns(self._starts.arrays())
        other._positions = Columns(self._positions.arrays())
        other._refresh()
        return other

    def merged(self) -> "Index":
        """A copy with every position in its base."""
        other = self.copy()
        other.base, other._delta = sort_suffixes(self.tokens), np.empty(0, np.int32)
        other._refresh()
        return other

    @property
    def delta(self) -> Ints:
        done = len(self.base) + len(self._delta)
        if done < len(self):
            if (len(self) - done) * _INSERT_COST < len(self._delta):
                new = sort_suffixes(self.tokens[done:]) + done
                self._delta = insert_suffixes(
                    self._delta, new, self.tokens, self.owners, self.starts
                )
            else:
                self._delta = sort_suffixes(self.tokens[len(self.base) :]) + len(self.base)
        return self._delta

    def find(self, context: Context) -> Span:
        """Where `context` occurs. END may only be its last token."""
        span = self._spans.get(context)
        if span is not None:
            return span
        if not context:
            span = 0, len(self.base), 0, len(self.delta)
        elif len(context) <= _REMEMBERED_DEPTH:
            span = self._narrow(self.find(context[:-1]), len(context) - 1, context[-1])
        else:
            span = self.find(context[:_REMEMBERED_DEPTH])
            for depth in range(_REMEMBERED_DEPTH, len(context)):
                span = self._narrow(span, depth, context[depth])
        if len(self._spans) > _REMEMBERED_SPANS:
            self._spans.clear()
        self._spans[context] = span
        return span

    def count(self, context: Context) -> int:
        """Occurrences in all messages: an upper bound for those in any view."""
        low, high, delta_low, delta_high = self.find(context)
        return high - low + delta_high - delta_low

    def positions(self, context: Context) -> Ints:
        low, high, delta_low, delta_high = self.find(context)
        if delta_low == delta_high:
            return self.base[low:high]
        return np.concatenate([self.base[low:high], self._delta[delta_low:delta_high]])

    def few_positions(self, context: Context, most: int = 2**31) -> list[int]:
        """`positions` as a list, with at most `most` from the base and as many from the delta."""
        low, high, delta_low, delta_high = self.find(context)
        few = self._base_at[low:high][:most].tolist()
        if delta_low < delta_high:
            few += self._delta[delta_low:delta_high][:most].tolist()
        return few

    def positions_of(self, messages: Ints) -> Ints:
        return ranges(self.starts[messages], self.lengths(messages))

    def lengths(self, messages: Ints) -> Ints:
        """How many positions each of `messages` has, START and END included."""
        return self.starts[messages + 1] - self.starts[messages]

    def spread(self, messages: Flags) -> Flags:
        """Turn a flag for each message into a flag for each position."""
        # np.repeat would be quicker, but holds the GIL while it works.
        return np.ones(len(self), bool) if messages.all() else messages[self.owners]

    def _narrow(self, span: Span, depth: int, token: int) -> Span:
        """Within a span the tokens at `depth` are in order, so those equal to one are adjacent."""
        low, high, delta_low, delta_high = span
        token_ahead = self.token_at[depth:].__getitem__
        if low < high:
            low = bisect_left(self._base_at, token, low, high, key=token_ahead)
            high = bisect_right(self._base_at, token, low, high, key=token_ahead)
        if delta_low < delta_high:
            delta = self._delta.data
            delta_low = bisect_left(delta, token, delta_low, delta_high, key=token_ahead)
            delta_high = bisect_right(delta, token, delta_low, delta_high, key=token_ahead)
        return low, high, delta_low, delta_high

    def _number(self, tokens: Ints) -> Ints:
        """Record where the messages in `tokens` start, and return each position's message."""
        known = len(self._starts) - 1
        ends = np.flatnonzero(tokens == END) + 1
        self._starts.append(start=ends + self._starts["start"][-1])
        owners = np.cumsum(tokens == START, dtype=np.int32)
        owners += known - 1
        return owners

    def _refresh(self) -> None:
        self.tokens: Ints = self._positions["token"]
        self.forms: Ints = self._positions["form"]
        self.owners: Ints = self._positions["owner"]
        self.starts: Ints = self._starts["start"]
        # A memoryview reads one item several times faster than an array does.
        self.token_at, self.form_at = self.tokens.data, self.forms.data
        self.owner_at, self.start_of = self.owners.data, self.starts.data
        self._base_at = self.base.data
        self._spans: dict[Context, Span] = {}
