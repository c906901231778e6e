"""The perplexity of a text, and how it compares with that of the messages learned."""

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from markov.index.arrays import END, START, UNKNOWN, Floats, Ints
from markov.index.view import View
from markov.lm.ngram import is_stale
from markov.lm.predictor import LanguageModel, Predictor, make_model
from markov.options import Settings
from markov.results import Score, TokenScore

# Calibration holds out at most a tenth at a time, until it has scored between these many messages.
_FOLDS = 10
_ENOUGH, _PLENTY = 200, 500

_calibrations: WeakKeyDictionary[LanguageModel, tuple[tuple[float, ...], int, Floats]] = (
    WeakKeyDictionary()
)


def score(predictor: Predictor, texts: Sequence[str], settings: Settings) -> list[Score]:
    """The end of each message is predicted too, and counts as one token."""
    blend = predictor.blend
    tokeniser = blend.corpus.tokeniser
    typed = [tokeniser.forms(text) for text in texts]
    look_up = blend.corpus.vocabulary.look_up
    ids = [token for forms in typed for token in (START, *look_up(forms), END)]
    tokens = blend.known(np.array(ids, np.int32))
    probability, order = predictor.predict(tokens)
    logs, counts = log10_totals(tokens, probability)
    reference = _calibration(predictor, settings)
    ranks = reference.searchsorted(-logs / counts, "left")

    facts = zip(probability.tolist(), order.tolist(), (tokens != UNKNOWN).tolist(), strict=True)
    scores = []
    for forms, log, rank in zip(typed, logs.tolist(), ranks.tolist(), strict=True):
        next(facts)
        scored = [
            TokenScore(surface := tokeniser.surface(form), *next(facts), form.removesuffix(surface))
            for form in forms
        ]
        scored.append(TokenScore(None, *next(facts)))
        percentile = 100 * rank / len(reference) if len(reference) else None
        scores.append(Score(perplexity(log, len(scored)), log, percentile, scored))
    return scores


def perplexity(log10_probability: float, tokens: int) -> float:
    exponent = -log10_probability / tokens
    return float(10**exponent) if exponent < 308 else math.inf


def log10_totals(tokens: Ints, probability: Floats) -> tuple[Floats, Ints]:
    """For each message, its log10 probability and how many tokens were predicted."""
    starts = np.flatnonzero(tokens == START)
    with np.errstate(divide="ignore"):
        logs = np.log10(probability)
    logs[starts] = 0
    return np.add.reduceat(logs, starts), np.flatnonzero(tokens == END) - starts


def _calibration(predictor: Predictor, settings: Settings) -> Floats:
    model, view = predictor.models[0], predictor.blend.whole
    weights = tuple(predictor.blend.weights + [id(view) for view in predictor.blend.views])
    made_for, changes, reference = _calibrations.get(model, ((), 0, np.empty(0)))
    if made_for != weights or is_stale(view, changes):
        reference = _held_out_surprise(predictor, settings)
        _calibrations[model] = weights, view.changes, reference
    return reference


def _held_out_surprise(predictor: Predictor, settings: Settings) -> Floats:
    """The sorted log10 perplexities of some learned messages, each under a model without it."""
    corpus = predictor.blend.corpus
    fingerprints = corpus.ledger.rows["fingerprint"]
    shown = np.any([view.shown for view in predictor.blend.views], axis=0)
    messages = np.flatnonzero(shown & ~corpus.ledger.repeats())
    stride = max(min(len(messages), _FOLDS), len(messages) // _PLENTY)
    surprises: list[float] = []
    for fold in range(stride):
        held_out = messages[fold::stride]
        # Copies go too, or the model would still remember the message.
        rest = ~np.isin(fingerprints, fingerprints[held_out])
        views = [View(corpus.index, view.shown & rest) for view in predictor.blend.views]
        if all(view.messages for view in views):
            tokens = corpus.index.tokens[corpus.index.positions_of(held_out)]
            seen = sum(view.token_counts(len(corpus.vocabulary))[tokens] for view in views)
            tokens = np.where(seen, tokens, UNKNOWN)
            models = [make_model(corpus, view, settings) for view in views]
            prediction = Predictor(predictor.blend, models).predict(tokens)
            logs, counts = log10_totals(tokens, prediction.probability)
            surprises.extend(-logs / counts)
        if len(surprises) >= _ENOUGH:
            break
    return np.sort(surprises)
