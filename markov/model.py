"""`Model`: the whole toolkit, synchronous and in memory."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self, Unpack

from markov.corpus.corpus import Corpus
from markov.corpus.packing import pack, unpack
from markov.errors import InputError, MarkovError, UnreadableFileError
from markov.lm import scoring, statistics, suggesting
from markov.lm.blend import Blend
from markov.lm.draft import Draft
from markov.lm.predictor import Predictor, Predictors
from markov.lm.replies import replying
from markov.lm.speaker import Speaker
from markov.message import Message, as_message
from markov.options import MAX_SENTENCES, Options, Settings, check_number
from markov.results import Candidates, Ngram, Score, Stats, Utterance
from markov.selection import Criteria, Selection
from markov.text.tokeniser import Tokeniser

_BATCH = 10_000


class Model:
    """Learns all that it is given, and answers at any order without retraining.

    Not safe to share between threads. The keyword `options` are listed in `markov.options`.
    """

    corpus: Corpus

    def __init__(self, tokeniser: Tokeniser | None = None) -> None:
        self._adopt(Corpus.empty(tokeniser or Tokeniser()))

    @classmethod
    def from_texts(cls, texts: Iterable[str | Message], tokeniser: Tokeniser | None = None) -> Self:
        """One message for each item."""
        model = cls(tokeniser)
        model.learn(texts)
        return model

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        model = cls.__new__(cls)
        model._adopt(corpus)
        return model

    @classmethod
    def load(cls, path: str | Path, tokeniser: Tokeniser | None = None) -> Self:
        """Read what `save` wrote. A splitter of your own is not saved: give its tokeniser again."""
        try:
            return cls.from_corpus(unpack(Path(path).read_bytes(), tokeniser))
        except (OSError, UnreadableFileError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise UnreadableFileError(f"Cannot load {path}: {cause}.") from None

    def save(self, path: str | Path) -> None:
        """Write the model to one file, whole or not at all. The file is data: no pickle."""
        path = Path(path)
        try:
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                unfinished = Path(folder, path.name)
                unfinished.write_bytes(pack(self.corpus))
                unfinished.replace(path)
        except OSError as error:
            raise MarkovError(f"Cannot save to {path}: {error.strerror}.") from None

    def learn(self, messages: Iterable[str | Message] | str | Message) -> None:
        """Every message counts, repeats too. The very next answer uses them."""
        remaining = map(as_message, [messages] if isinstance(messages, str | Message) else messages)
        while batch := list(islice(remaining, _BATCH)):
            self.corpus.add(batch, range(self._serial + 1, self._serial + 1 + len(batch)))
            self._serial += len(batch)
        if self.corpus.needs_merge:
            self.merge()

    def forget(self, **criteria: Unpack[Criteria]) -> int:
        """Unlearn messages, as if they had never been seen, and return how many."""
        messages = self.corpus.select(Selection(**criteria))
        self.corpus.remove(messages)
        if self.corpus.needs_merge:
            self.merge()
        return len(messages)

    def merge(self) -> None:
        """Fold recent changes into the sorted index. It happens by itself, and changes no count."""
        self.corpus = self.corpus.merged()
        self._predictors = Predictors()

    def generate(
        self, about: str = "", *, sentences: int = 1, **options: Unpack[Options]
    ) -> Utterance:
        """A new message, with `about` somewhere in it. Several `sentences` make a paragraph."""
        check_number("sentences", sentences, 1, MAX_SENTENCES, whole=True)
        speaker = self._speaker(Settings(**options))
        draft = speaker.about(_checked(about))
        for _ in range(sentences - 1):
            draft += speaker.generate().as_next_sentence()
        return draft.utterance(self.corpus)

    def complete(self, phrase: str, **options: Unpack[Options]) -> Utterance:
        """Continue `phrase`. A `___` in it is a gap to fill: at the start, it grows leftwards."""
        draft: Draft = self._speaker(Settings(**options)).complete(_checked(phrase))
        return draft.utterance(self.corpus)

    def reply(
        self, text: str, *, history: Sequence[str] = (), **options: Unpack[Options]
    ) -> Utterance:
        """Answer `text`. `history` is the turns before it, oldest first, the replies included."""
        speaker = self._speaker(Settings(**options))
        draft, relevance = replying.reply(speaker, _checked(text), history)
        return replace(draft.utterance(self.corpus), relevance=relevance)

    def next(
        self, phrase: str, *, top: int = 10, speakable: bool = False, **options: Unpack[Options]
    ) -> Candidates:
        """The likeliest tokens after a message that starts with `phrase`; `top=0` gives all.

        `speakable` leaves out links, mentions, spoilers and banned words.
        """
        check_number("top", top, 0, whole=True)
        settings = Settings(**options)
        return suggesting.next_tokens(
            self.predictor(settings), _checked(phrase), top, settings, speakable=speakable
        )

    def score(self, text: str, **options: Unpack[Options]) -> Score:
        """How surprising `text` is as a whole message."""
        [score] = self.score_all([text], **options)
        return score

    def score_all(self, texts: Iterable[str], **options: Unpack[Options]) -> Iterator[Score]:
        """`score` for each of many texts, much faster, reading them as it goes."""
        settings, remaining = Settings(**options), map(_checked, texts)
        while batch := list(islice(remaining, _BATCH)):
            yield from scoring.score(self.predictor(settings), batch, settings)

    def stats(self, **options: Unpack[Options]) -> Stats:
        """Sizes, with the n-gram types of each order up to `order` (5)."""
        settings = Settings(**options)
        view = self.corpus.view(settings.weighted_scopes()[0][0])
        return statistics.stats(self.corpus, view, settings.order or 5)

    def ngrams(self, *, top: int = 20, **options: Unpack[Options]) -> list[Ngram]:
        """The commonest n-grams of one `order` (2); `top=0` gives all."""
        check_number("top", top, 0, whole=True)
        settings = Settings(**options)
        view = Blend(self.corpus, settings).views[0]
        return statistics.commonest_ngrams(self.corpus, view, settings.order or 2, top)

    def tokens(self, text: str) -> list[str]:
        """How `text` is split and folded."""
        return self.corpus.tokeniser.tokens(_checked(text))

    def predictor(self, settings: Settings) -> Predictor:
        return self._predictors.get(Blend(self.corpus, settings), settings)

    def _speaker(self, settings: Settings) -> Speaker:
        blend = Blend(self.corpus, settings, damped=not settings.raw)
        observed = settings.smoothing in (None, "mle")
        return Speaker(blend, settings, None if observed else self._predictors.get(blend, settings))

    def _adopt(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._serial = corpus.ledger.last_serial
        self._predictors = Predictors()


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected text, not {type(text).__name__}.")
    return as_message(text).text
