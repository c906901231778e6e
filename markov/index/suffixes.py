"""Sorting positions by the tokens that follow them, up to the end of their message."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from markov.index.arrays import END, Flags, Ints, pairs, run_starts

# Small enough to stay in the processor's cache, and for `_split` to fit its key in 63 bits.
_PART = 2**16


def sort_suffixes(tokens: Ints) -> Ints:
    """The suffix array of whole messages, by prefix doubling. Equal suffixes keep their order.

    Positions that are tied so far form a *group* of adjacent slots. A position's *rank* is its
    group's first slot. Each round sorts every group by the rank of what is `depth` tokens later.
    """
    suffixes, first = _by_first_token(tokens)
    rank, slots = np.empty(len(tokens), np.int32), np.arange(len(tokens), dtype=np.int32)
    for part in _whole_groups(first):
        rank[suffixes[part]] = np.maximum.accumulate(slots[part] * first[part])
    depth = 1
    while (tied := ~(first & np.append(first[1:], True))).any():
        slots, first = slots[tied], first[tied]
        for part in _whole_groups(first):
            positions, first[part] = _split(suffixes[slots[part]], first[part], rank[depth:])
            suffixes[slots[part]] = positions
            rank[positions] = np.maximum.accumulate(slots[part] * first[part])
        depth *= 2
    return suffixes


def _by_first_token(tokens: Ints) -> tuple[Ints, Flags]:
    """The positions in order of their token, and which of those slots start a group."""
    keys = pairs(tokens, np.arange(len(tokens), dtype=np.int32))
    keys.sort()
    suffixes = keys.astype(np.int32)
    keys >>= 32
    # Every END is a group of its own, so no comparison runs on into the next message.
    return suffixes, run_starts(keys) | (keys == END)


def _whole_groups(first: Flags) -> Iterator[slice]:
    """Slices that each hold either one group or at most `_PART` slots."""
    start = 0
    while start < len(first):
        end = start + _PART
        if end < len(first):
            end -= int(first[end:start:-1].argmax())
        if end < len(first) and not first[end]:
            end += int(first[end:].argmax()) or len(first)
        yield slice(start, end)
        start = end


def _split(positions: Ints, first: Flags, rank_ahead: Ints) -> tuple[Ints, Flags]:
    # Group, rank and place share one number, since sorting numbers is much quicker than argsort.
    place_bits = len(positions).bit_length()
    keys = (np.cumsum(first) - 1) << 31 | rank_ahead.take(positions)
    keys = keys << place_bits | np.arange(len(positions))
    keys.sort()
    return positions.take(keys & (1 << place_bits) - 1), run_starts(keys >> place_bits)


def insert_suffixes(suffixes: Ints, new: Ints, tokens: Ints, owners: Ints, starts: Ints) -> Ints:
    """Merge the sorted positions `new` into `suffixes`. Quicker than sorting, when they are few."""
    token_at, owner_at, start_of = tokens.data, owners.data, starts.data

    def suffix(position: int) -> list[int]:
        return token_at[position : start_of[owner_at[position] + 1]].tolist()

    known = suffixes.data
    slots = [bisect_right(known, suffix(position), key=suffix) for position in new.tolist()]
    return np.insert(suffixes, slots, new)
