from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from markov.index.arrays import END, START
from markov.index.index import Index
from markov.index.suffixes import insert_suffixes, sort_suffixes

messages = st.lists(st.lists(st.integers(3, 5), max_size=40), max_size=12)


def laid_out(texts):
    return np.array([token for text in texts for token in (START, *text, END)], np.int32)


def sorted_plainly(tokens):
    tokens = tokens.tolist()
    return sorted(range(len(tokens)), key=lambda at: tokens[at : tokens.index(END, at) + 1])


@given(messages, st.sampled_from([2, 7, 2**16]))
def test_sorting_equals_sorting_the_suffixes_themselves(texts, part):
    tokens = laid_out(texts)
    with patch("markov.index.suffixes._PART", part):
        assert sort_suffixes(tokens).tolist() == sorted_plainly(tokens)


@given(messages, messages)
def test_inserting_equals_sorting(old, new):
    tokens, done = laid_out(old + new), len(laid_out(old))
    index = Index(tokens, tokens)
    added = sort_suffixes(tokens[done:]) + done
    merged = insert_suffixes(
        sort_suffixes(tokens[:done]), added, tokens, index.owners, index.starts
    )
    assert merged.tolist() == sorted_plainly(tokens)


@given(messages, messages, st.lists(st.integers(3, 5), min_size=1, max_size=20))
def test_a_context_is_found_in_base_and_delta(old, new, context):
    index = Index(laid_out(old), laid_out(old))
    index.append(laid_out([*new, context]), laid_out([*new, context]))
    tokens = index.tokens.tolist()
    expected = [at for at in range(len(tokens)) if tokens[at : at + len(context)] == context]
    assert sorted(index.positions(tuple(context)).tolist()) == expected
