"""Where a command's messages come from: a stored brain, or a file."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar

import click

from markov.errors import EmptyModelError

if TYPE_CHECKING:
    from markov import Bans, Brain, Model, Tokeniser

T = TypeVar("T")


@dataclass(frozen=True)
class Stored:
    database: str
    brain: str

    def run(
        self, work: "Callable[[Brain], Awaitable[T]]", tokeniser: "Tokeniser | None" = None
    ) -> T:
        import asyncio

        from markov import Brain

        async def opened() -> T:
            async with Brain.open(self.database, self.brain, tokeniser) as brain:
                return await work(brain)

        return asyncio.run(opened())


@dataclass(frozen=True)
class Source(Stored):
    corpus: str | None
    unit: Literal["word", "char"]
    keep_case: bool
    drop_punctuation: bool
    pretokenized: bool

    @property
    def tokeniser(self) -> "Tokeniser":
        from markov import Tokeniser

        return Tokeniser(self.unit, self.keep_case, self.drop_punctuation, self.pretokenized)

    def load(self, *, may_be_empty: bool = False) -> "tuple[Model, Bans]":
        """The model, and what it must not say. A command is brief, so it need not follow writes."""
        from markov import Bans, Model

        if self.corpus is None:
            model, bans = self.run(lambda brain: brain.ask(lambda *both: both), self.tokeniser)
        else:
            model, bans = Model.from_file(self.corpus, self.tokeniser), Bans()
        if not may_be_empty and not model.corpus.ledger.rows["live"].any():
            raise EmptyModelError(
                f"There are no messages in {self.corpus}."
                if self.corpus
                else f"The brain {self.brain!r} is empty. Teach it with `markov train FILE`, "
                "or by talking to it in `markov chat`."
            )
        return model, bans


def texts_from(text: str | None, file: str | None, source: Source) -> Iterable[str]:
    """The one TEXT of a command, or each line of its --file."""
    if (text is None) == (file is None):
        raise click.UsageError("Give either TEXT or --file.")
    if text is not None and text != "-":
        return [text]
    if source.corpus == "-" == (file or text):
        raise click.UsageError("Standard input cannot be both the corpus and the text.")
    from markov.importers import read_lines

    return read_lines(file or "-")
