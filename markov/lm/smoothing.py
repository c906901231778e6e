"""The smoothing methods, each as its formula.

A method is given the n-grams of one order, and `lower`: each one's probability under the next
lower order (below unigrams, 1/V). It returns each n-gram's probability, and for each context the
weight of the lower order for tokens never seen after it. That is the shape of an ARPA file.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from markov.index.arrays import Floats, Ints
from markov.index.table import Table

#: Katz trusts counts above this as they are.
_KATZ_LIMIT = 5
#: For corpora too small to estimate discounts from; KenLM falls back on the same.
_DEFAULT_DISCOUNTS = np.array([0, 0.5, 1, 1.5])


class Constants(NamedTuple):
    #: V: the distinct tokens, the end of a message, and the unknown word.
    vocabulary: int
    k: float
    #: What the method's `fit` made of all the n-grams of this order.
    discounts: Floats


class Method(NamedTuple):
    smooth: Callable[[Table, Floats, Constants], tuple[Floats, Floats]]
    fit: Callable[[Table], Floats] | None = None


def mle(table: Table, lower: Floats, constants: Constants) -> tuple[Floats, Floats]:
    """c(hw) / c(h). A context never seen defers to the longest ending of it that was."""
    return _interpolate(table, lower, table.counts, table.total(table.counts))


def add_k(table: Table, lower: Floats, constants: Constants) -> tuple[Floats, Floats]:
    """(c(hw) + k) / (c(h) + kV). Only the whole context counts, so lower orders stay at 1/V."""
    counts = np.where(table.lefts == 0, table.counts, 0)
    total = table.total(counts) + constants.k * constants.vocabulary
    return _interpolate(table, lower, counts, total)


def witten_bell(table: Table, lower: Floats, constants: Constants) -> tuple[Floats, Floats]:
    """(c(hw) + T(h) P(w|h')) / (c(h) + T(h)), where T(h) is how many distinct tokens follow h."""
    return _interpolate(table, lower, table.counts, table.total(table.counts) + table.total())


def kneser_ney(table: Table, lower: Floats, constants: Constants) -> tuple[Floats, Floats]:
    """(a(hw) - D(a(hw))) / a(h) + gamma(h) P(w|h'), with a discount each for 1, 2 and 3 or more."""
    adjusted = _adjusted_counts(table)
    kept = adjusted - constants.discounts.take(adjusted, mode="clip")
    return _interpolate(table, lower, kept, table.total(adjusted))


def katz(table: Table, lower: Floats, constants: Constants) -> tuple[Floats, Floats]:
    """d(c) c(hw) / c(h) if hw was seen, else alpha(h) P(w|h'), so that the whole sums to one."""
    kept = table.counts * constants.discounts[np.minimum(table.counts, _KATZ_LIMIT + 1)]
    total, kept_total = table.total(table.counts), table.total(kept)
    unseen = 1 - table.total(lower)
    # Where nothing was discounted, one more occurrence makes room for the unseen tokens.
    total = np.where(total - kept_total < 1e-9, total + 1, total)
    # Where every token was seen, there is nobody to leave room for.
    all_seen = table.total() == constants.vocabulary
    total = np.where(all_seen, kept_total, total)
    alpha = (1 - kept_total / total) / np.where(all_seen, 1, unseen)
    return kept / total[table.context], alpha


def fit_kneser_ney(table: Table) -> Floats:
    """Chen and Goodman's estimate: D(r) = r - (r + 1) Y n(r+1) / n(r), Y = n1 / (n1 + 2 n2)."""
    n, r = _counts_of_counts(_adjusted_counts(table), 4), np.arange(1, 4)
    if not n[1:].all():
        return _DEFAULT_DISCOUNTS
    discounts = r - (r + 1) * n[1] / (n[1] + 2 * n[2]) * n[r + 1] / n[r]
    return np.append(0, discounts) if (discounts > 0).all() else _DEFAULT_DISCOUNTS


def fit_katz(table: Table) -> Floats:
    """Good-Turing ratios d(r) for counts up to the limit; where they fail, take 0.5 off instead."""
    n, r = _counts_of_counts(table.counts, _KATZ_LIMIT + 1), np.arange(1, _KATZ_LIMIT + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        trusted = (_KATZ_LIMIT + 1) * n[_KATZ_LIMIT + 1] / n[1]
        ratios = ((r + 1) * n[r + 1] / (r * n[r]) - trusted) / (1 - trusted)
    usable = (ratios > 0) & (ratios < 1)
    return np.concatenate([[0], np.where(usable, ratios, 1 - 0.5 / r), [1]])


def _interpolate(
    table: Table, lower: Floats, kept: Floats | Ints, total: Floats
) -> tuple[Floats, Floats]:
    """Give each n-gram `kept / total`, and share the rest out as the lower order does."""
    total = np.where(total > 0, total, 1)
    rest = 1 - table.total(kept) / total
    return kept / total.take(table.context) + rest.take(table.context) * lower, rest


def _adjusted_counts(table: Table) -> Ints:
    """Distinct left neighbours, or the plain count where the model looks no further left."""
    return np.where(table.lefts > 0, table.lefts, table.counts)


def _counts_of_counts(counts: Ints, most: int) -> Ints:
    return np.bincount(np.minimum(counts, most + 1), minlength=most + 2)[: most + 1]


METHODS = {
    "mle": Method(mle),
    "add-k": Method(add_k),
    "backoff": Method(katz, fit_katz),
    "witten-bell": Method(witten_bell),
    "kneser-ney": Method(kneser_ney, fit_kneser_ney),
}
