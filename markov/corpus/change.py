"""A piece of what was written to a stored brain, on its way to a corpus."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from markov.corpus.corpus import Corpus
from markov.corpus.ledger import Batch


class Change(NamedTuple):
    #: A JSON list for each field of a `Batch`. It is decoded by the thread or process that uses it.
    added: Sequence[str] = ()
    #: Serials.
    removed: Sequence[int] = ()

    def apply_to(self, corpus: Corpus) -> None:
        if self.added:
            batch = Batch(*map(msgspec.json.decode, self.added))
            # A catch-up that was cancelled halfway has added some of these already.
            corpus.add_batch(batch.after(corpus.ledger.last_serial))
        if self.removed:
            corpus.remove(corpus.ledger.with_serials(self.removed))
