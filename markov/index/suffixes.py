"""Sorting positions by the tokens that follow them, up to the end of their message."""

from bisect import bisect_right

import numpy as np

from markov.index.arrays import END, Ints, pairs, run_starts


def sort_suffixes(tokens: Ints) -> Ints:
    """The suffix array of whole messages, by prefix doubling. Equal suffixes keep their order."""
    if not len(tokens):
        return np.empty(0, np.int32)
    rank, keys, depth = _first_keys(tokens)
    suffixes = np.empty(len(tokens), np.int32)
    positions = slots = np.arange(len(tokens), dtype=np.int32)
    # Each round sorts the positions that are still tied, by twice as many tokens.
    while len(positions):
        by_key = np.argsort(keys)
        positions, first = positions[by_key], run_starts(keys[by_key])
        suffixes[slots] = positions
        rank[positions] = np.maximum.accumulate(slots * first)
        tied = ~(first & np.append(first[1:], True))
        positions, slots = positions[tied], slots[tied]
        keys = pairs(rank[positions], rank[positions + depth])
        depth *= 2
    return suffixes


def _first_keys(tokens: Ints) -> tuple[Ints, Ints, int]:
    """Each position's rank, a key of as many ranks as fit in 63 bits, and how many those are."""
    # Every END gets a rank of its own, so no comparison runs on into the next message.
    ends = np.flatnonzero(tokens == END)
    rank = tokens + np.int32(len(ends))
    rank[ends] = np.arange(len(ends))
    bits = int(rank.max()).bit_length()
    depth = 63 // bits
    keys = rank.astype(np.int64)
    for ahead in range(1, depth):
        keys <<= bits
        keys[:-ahead] |= rank[ahead:]
    return rank, keys, depth


def insert_suffixes(suffixes: Ints, new: Ints, tokens: Ints, owners: Ints, starts: Ints) -> Ints:
    """Merge the sorted positions `new` into `suffixes`. Quicker than sorting, when they are few."""
    token_at, owner_at, start_of = tokens.data, owners.data, starts.data

    def suffix(position: int) -> list[int]:
        return token_at[position : start_of[owner_at[position] + 1]].tolist()

    known = suffixes.data
    slots = [bisect_right(known, suffix(position), key=suffix) for position in new.tolist()]
    return np.insert(suffixes, slots, new)
