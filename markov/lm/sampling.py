"""Temperature, top-k and top-p: reshaping a distribution, and drawing from it."""

import random

import numpy as np

from markov.index.arrays import Floats, Ints
from markov.options import Settings


def is_plain(settings: Settings) -> bool:
    """Whether `reshape` would change nothing."""
    return settings.temperature == 1 and settings.top_k is None and settings.top_p == 1


def reshape(weights: Floats | Ints, settings: Settings) -> Floats:
    """Apply temperature, then top-k, then top-p, and renormalise. The earlier entry wins a tie."""
    if settings.temperature == 0:
        return np.eye(1, len(weights), int(weights.argmax())).ravel()
    shaped: Floats = (weights / weights.max()) ** (1 / settings.temperature)
    if settings.top_k is not None or settings.top_p < 1:
        best = np.argsort(-weights, kind="stable")[: settings.top_k]
        reached = np.cumsum(shaped[best])
        best = best[: reached.searchsorted(settings.top_p * reached[-1] * (1 - 1e-12)) + 1]
        kept = np.zeros(len(weights))
        kept[best] = shaped[best]
        shaped = kept
    return shaped / float(shaped.sum())


def draw(weights: Floats | Ints, settings: Settings, rng: random.Random) -> int:
    """The place of one entry, chosen by its reshaped weight."""
    reached = np.cumsum(weights if is_plain(settings) else reshape(weights, settings))
    return int(reached.searchsorted(rng.random() * reached[-1], "right"))
