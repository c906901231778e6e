"""Telling new text from a copy of what somebody wrote."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from markov.corpus.corpus import Corpus
from markov.index.arrays import END, START, Ints
from markov.index.view import View
from markov.lm.speaking.draft import BACKWARD, FORWARD, Draft
from markov.text.kinds import Kind

#: What this many people have said is common speech, and free to use.
SEVERAL = 3
# A text may follow one message for this share of that message, but always this few words and
# never more than this many.
_SHARE_OF_SOURCE = 0.7
_FEW_WORDS, _MANY_WORDS = 4, 8
#: No run may be longer, whatever share of the text it is.
_LONGEST_RUN = 15

_IGNORED_KINDS = np.isin(np.arange(len(Kind)), [Kind.PUNCTUATION, Kind.EMOJI])


def longest_quote(source: Any, word: Any) -> Any:
    """How many tokens in a row may come from a message of `source` tokens, at `word` to a word.

    Takes numbers or arrays.
    """
    return np.maximum(np.minimum(_SHARE_OF_SOURCE * source, _MANY_WORDS * word), _FEW_WORDS * word)


class Novelty:
    def __init__(self, corpus: Corpus, view: View) -> None:
        self._ledger = corpus.ledger
        self._index = corpus.index
        self._kinds = corpus.vocabulary.kinds
        self._view = view

    def would_recite(self, draft: Draft, position: int, direction: int, word: float) -> bool:
        """Whether taking `position` follows its message too far. `word` is tokens to a word."""
        index = self._index
        token_at, tokens = index.token_at, draft.tokens
        run = 1
        for token in reversed(tokens) if direction == FORWARD else tokens:
            if token != token_at[position - run * direction] or token in (START, END):
                break
            run += 1
        if run <= _FEW_WORDS * word:
            return False
        message = index.owner_at[position]
        source = index.start_of[message + 1] - index.start_of[message] - 2
        if run <= longest_quote(source, word):
            return False
        first = position - run + 1 if direction == FORWARD else position
        return not self._is_common(self._view.occurrences(tuple(token_at[first : first + run])))

    def words(self, tokens: Sequence[int]) -> list[int]:
        """The tokens that count when texts are compared."""
        kinds = self._kinds.data
        ignored = Kind.PUNCTUATION, Kind.EMOJI, Kind.RESERVED
        return [token for token in tokens if kinds[token] not in ignored]

    def is_copy(self, words: list[int], allowed: int, word: float, *, common_is_free: bool) -> bool:
        """Whether some message has more than `allowed` of `words` in a row, punctuation aside."""
        run = min(allowed, int(_LONGEST_RUN * word)) + 1
        start, last_start = 0, len(words) - run
        while start <= last_start:
            # Every run that starts from here up to the anchor passes through the anchor.
            choices = range(min(last_start, start + run // 2), start + run)
            anchor = min(choices, key=lambda place: self._index.count((words[place],)))
            positions = self._view.positions((words[anchor],))
            matched = self._matches(positions, words[anchor + 1 : anchor + run], FORWARD)
            hopeful = matched + 1 + anchor >= run
            positions, matched = positions[hopeful], matched[hopeful]
            matched += self._matches(positions, words[:anchor][:-run:-1], BACKWARD)
            copies = positions[matched + 1 >= run]
            if len(copies) and not (common_is_free and self._is_common(copies.data)):
                return True
            start = anchor + 1
        return False

    def _matches(self, positions: Ints, words: list[int], direction: int) -> Ints:
        """How many of `words` come next to each position."""
        tokens = self._index.tokens
        matched = np.zeros(len(positions), np.int32)
        rows = np.arange(len(positions))
        for word in words:
            if not len(rows):
                break
            positions = positions + direction
            found = tokens[positions]
            skip = _IGNORED_KINDS[self._kinds[found]].nonzero()[0]
            while len(skip):
                positions[skip] += direction
                found[skip] = tokens[positions[skip]]
                skip = skip[_IGNORED_KINDS[self._kinds[found[skip]]]]
            same = found == word
            rows, positions = rows[same], positions[same]
            matched[rows] += 1
        return matched

    def _is_common(self, positions: Sequence[int]) -> bool:
        if len(positions) < SEVERAL:
            return False
        authors, nobody = self._ledger.rows["author"], self._ledger.authors.get(None)
        speakers = set()
        for position in positions:
            message = self._index.owner_at[position]
            author = authors.item(message)
            # With no author to go by, each message is taken to be somebody else's.
            speakers.add(-1 - message if author == nobody else author)
            if len(speakers) >= SEVERAL:
                return True
        return False
