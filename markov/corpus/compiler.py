"""A program that compiles a corpus for the process that started it. It needs no database.

Standard input has pickles: the tokeniser and a packed corpus to start from, then each `Change`,
then None. Standard output gets the packed result.
"""

import gc
import pickle
import sys
from contextlib import suppress
from typing import BinaryIO

from markov.corpus.corpus import Corpus
from markov.corpus.packing import pack, unpack


def _follow(requests: BinaryIO) -> Corpus:
    tokeniser, packed = pickle.load(requests)
    corpus = unpack(packed, tokeniser) if packed else Corpus.empty(tokeniser)
    del packed
    while change := pickle.load(requests):
        change.apply_to(corpus)
    return corpus


if __name__ == "__main__":
    gc.disable()
    # The input breaks off if the other process was killed.
    with suppress(EOFError):
        sys.stdout.buffer.write(pack(_follow(sys.stdin.buffer).merged()))
