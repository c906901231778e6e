"""N-gram models from dictionaries and the textbook's formulas: the definition of right."""

from collections import Counter, defaultdict
from functools import cache

START, END, UNKNOWN = "⟨start⟩", "⟨end⟩", "⟨unknown⟩"


class PlainModel:
    def __init__(self, messages, order, smoothing="mle", k=1.0, min_count=1, boundaries=True):
        self.order, self.smoothing, self.k, self.boundaries = order, smoothing, k, boundaries
        seen = Counter(word for words in messages for word in words)
        self.words = {word for word, count in seen.items() if count >= min_count}
        if not boundaries:
            messages = [[word for words in messages for word in words]]
        self.vocabulary = self.words | {UNKNOWN} | ({END} if boundaries else set())
        self.counts, self.lefts = Counter(), defaultdict(set)
        for words in messages:
            tokens = (START, *self.known(words), END)
            for start in range(len(tokens)):
                for stop in range(start + 1, min(start + order, len(tokens)) + 1):
                    ngram = tokens[start:stop]
                    if ngram != (START,) and (boundaries or not {START, END} & set(ngram)):
                        self.counts[ngram] += 1
                        self.lefts[ngram].update(tokens[start - 1 : start])
        self.followers = defaultdict(dict)
        for ngram, count in self.counts.items():
            self.followers[ngram[:-1]][ngram[-1]] = count
        self._given, self._discounts = cache(self._given), cache(self._discounts)

    def known(self, words):
        return [word if word in self.words else UNKNOWN for word in words]

    def ngrams(self, order):
        return {ngram: count for ngram, count in self.counts.items() if len(ngram) == order}

    def distribution(self, words):
        """After a message that starts with `words`."""
        history = [START] * self.boundaries + self.known(words)
        return self._given(tuple(history[max(len(history) - self.order + 1, 0) :]))

    def probabilities(self, words):
        tokens = self.known(words) + [END] * self.boundaries
        return [self.distribution(words[:place])[token] for place, token in enumerate(tokens)]

    def _given(self, context):
        counts, size = self.followers.get(context, {}), len(self.vocabulary)
        total = sum(counts.values())
        if self.smoothing == "add-k":
            return {
                word: (counts.get(word, 0) + self.k) / (total + self.k * size)
                for word in self.vocabulary
            }
        lower = self._given(context[1:]) if context else dict.fromkeys(self.vocabulary, 1 / size)
        if not counts:
            return lower
        if self.smoothing == "mle":
            return {word: counts.get(word, 0) / total for word in lower}
        if self.smoothing == "witten-bell":
            types = len(counts)
            return {w: (counts.get(w, 0) + types * lower[w]) / (total + types) for w in lower}
        method = self._katz if self.smoothing == "backoff" else self._kneser_ney
        return method(context, counts, lower, self._discounts(len(context) + 1))

    def _katz(self, context, counts, lower, ratios):
        kept = {word: count * ratios.get(count, 1) for word, count in counts.items()}
        unseen, total = lower.keys() - counts.keys(), sum(counts.values())
        if not unseen:
            total = sum(kept.values())
        elif kept == counts:
            total += 1
        left_over, share = 1 - sum(kept.values()) / total, sum(lower[word] for word in unseen)
        return {w: kept[w] / total if w in kept else left_over * lower[w] / share for w in lower}

    def _kneser_ney(self, context, counts, lower, discounts):
        adjusted = {word: self._adjusted((*context, word)) for word in counts}
        taken = {word: discounts[min(count, 3)] for word, count in adjusted.items()}
        total, freed = sum(adjusted.values()), sum(taken.values())
        return {w: (adjusted.get(w, 0) - taken.get(w, 0) + freed * lower[w]) / total for w in lower}

    def _adjusted(self, ngram):
        plain = len(ngram) == self.order or ngram[0] == START
        return self.counts[ngram] if plain else len(self.lefts[ngram])

    def _discounts(self, order):
        if self.smoothing == "backoff":
            n = Counter(self.ngrams(order).values())
            return {r: _good_turing_ratio(n, r) for r in range(1, 6)}
        n = Counter(map(self._adjusted, self.ngrams(order)))
        if all(n[r] for r in (1, 2, 3, 4)):
            y = n[1] / (n[1] + 2 * n[2])
            fitted = {r: r - (r + 1) * y * n[r + 1] / n[r] for r in (1, 2, 3)}
            if min(fitted.values()) > 1e-9:
                return fitted
        return {1: 0.5, 2: 1, 3: 1.5}


def _good_turing_ratio(n, r):
    if n[r] and n[1] and 6 * n[6] != n[1]:
        trusted = 6 * n[6] / n[1]
        ratio = ((r + 1) * n[r + 1] / (r * n[r]) - trusted) / (1 - trusted)
        if 0 < ratio < 1:
            return ratio
    return 1 - 0.5 / r
