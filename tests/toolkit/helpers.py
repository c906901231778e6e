import random
from importlib.resources import files

from markov import Message
from tests.toolkit.plain_model import END, UNKNOWN

COUNTED = ["mle", "add-k", "backoff", "witten-bell", "kneser-ney"]
SAMPLE = str(files("bot") / "sample.jsonl")


def distribution(model, phrase, **options):
    """`next` as the plain model gives it, without the tokens of probability 0."""
    found = model.next(phrase, top=0, **options)
    result = {candidate.token or END: candidate.probability for candidate in found}
    return result | ({UNKNOWN: found.unknown} if found.unknown else {})


def possible(probabilities):
    return {token: probability for token, probability in probabilities.items() if probability}


def chatter(count, seed=0, words=40):
    """Messages whose words follow Zipf's law, from three authors in two channels."""
    rng = random.Random(seed)
    names, weights = [f"w{n}" for n in range(words)], [1 / (n + 1) for n in range(words)]
    return [
        Message(
            " ".join(rng.choices(names, weights, k=rng.randint(1, 7))),
            id=1_000_000 * seed + number,
            channel=rng.choice("xy"),
            author=rng.choice(["ann", "bob", "cy"]),
        )
        for number in range(count)
    ]


def split(messages):
    return [message.text.split() for message in messages]
