"""Weights for a mixture of predictions, as a log-linear function of features of the context."""

import numpy as np

from markov.index.arrays import Flags, Floats

_STEPS = 500
_BATCH = 512
_RATE = 0.04
# A Gaussian prior on each coefficient. With little text to fit on, the weights stay near `prior`.
_PENALTY = 4.0


class Mixer:
    """weights = softmax(prior + features @ coefficients), over the parts that have an opinion.

    Arrays have a line for each position, and a column for each feature or each part.
    """

    def __init__(self, prior: Floats) -> None:
        self._prior = np.log(prior)
        self._centre: Floats | None = None
        self._coefficients = np.empty(0)

    def weights(self, features: Floats, active: Flags) -> Floats:
        scores = self._prior
        if self._centre is not None:
            scores = scores + (features - self._centre) @ self._coefficients
        # The clip keeps every active part's weight above zero.
        weights: Floats = np.exp(np.clip(scores, -30, 30)) * active
        weights /= weights.sum(1, keepdims=True)
        return weights

    def fit(self, features: Floats, active: Flags, probabilities: Floats) -> None:
        """Maximise the likelihood of held-out text, by Adam. The batches are always the same."""
        count = len(features)
        self._centre = features.mean(0)
        # The first feature is the constant 1, which centring would erase.
        self._centre[0] = 0
        self._coefficients = np.zeros((features.shape[1], len(self._prior)))
        mean, square = np.zeros((2, *self._coefficients.shape))
        rng, steps = np.random.default_rng(0), min(_STEPS, 30 + count // 50)
        for step in range(1, steps + 1):
            rows = rng.integers(count, size=_BATCH) if count > _BATCH else np.arange(count)
            batch = features[rows]
            weights = self.weights(batch, active[rows])
            credit = weights * probabilities[rows]
            credit /= credit.sum(1, keepdims=True)
            slope = (batch - self._centre).T @ (credit - weights) / len(rows)
            slope -= _PENALTY / count * self._coefficients
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-4)
            self._coefficients += _RATE * (1 - step / steps) * direction
