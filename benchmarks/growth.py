"""How time and memory grow with ten times the messages.

    python benchmarks/growth.py CORPUS [--messages 3000000]

The messages are made from CORPUS, but are no copies of it: each joins the start of one message to
the end of another, and half of its rare words are respelled, so the vocabulary keeps growing.
"""

import argparse
import asyncio
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec
from measuring import mean_milliseconds, run, short, spread

from markov import Brain, Message, Model
from markov.importers import read_messages

COMMON_WORDS = 5000
# Each stretch of this many messages has rare words and authors of its own.
ERA = 50_000


def endless(corpus: list[Message]) -> Iterator[Message]:
    rng, lines = random.Random(0), [message.text.split() for message in corpus]
    common = dict(Counter(word for line in lines for word in line).most_common(COMMON_WORDS))
    for number in range(10**9):
        model, era = corpus[number % len(corpus)], number // ERA
        head, tail = lines[number % len(corpus)], rng.choice(lines)
        words = head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :]
        text = " ".join(w if w in common or rng.random() < 0.5 else f"e{era}{w}" for w in words)
        yield Message(text, number, model.channel, f"{model.author}-{era}", model.time)


async def load(database: Path) -> Model:
    async with Brain.open(database) as brain:
        return await brain.ask(lambda model, _: model)


def measure(corpus: list[Message], size: int, folder: Path) -> dict[str, float]:
    file, database = folder / "messages.jsonl", folder / f"{size}.db"
    with file.open("wb") as output:
        output.writelines(msgspec.json.encode(m) + b"\n" for m in islice(endless(corpus), size))
    learning = run("-m", "bot.cli", "train", file, "--db", database)
    cold = run("-m", "bot.cli", "generate", "--db", database)
    model, prompts = asyncio.run(load(database)), [m.text for m in spread(corpus, 400)]
    figures = {
        "vocabulary": len(model.corpus.vocabulary),
        "learn, s": learning.seconds,
        "peak memory while learning, MB": learning.peak_megabytes,
        "disk, MB": database.stat().st_size / 1e6,
        "cold start, s": cold.seconds,
    }
    verbs = {
        "generate": lambda _: model.generate(),
        "complete": lambda text: model.complete(" ".join(text.split()[:3])),
        "reply": model.reply,
        "next": lambda text: model.next(" ".join(text.split()[:3])),
        "score": model.score,
    }
    for name, verb in verbs.items():
        # Half of the prompts warm it up, as a running bot is; the other half are timed.
        mean_milliseconds(verb, prompts[::2])
        figures[f"{name}, ms"] = mean_milliseconds(verb, prompts[1::2])
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--messages", type=int, default=3_000_000)
    arguments = parser.parse_args()
    corpus, sizes = (
        list(read_messages(arguments.corpus)),
        (arguments.messages // 10, arguments.messages),
    )
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(corpus, size, Path(folder)) for size in sizes)
    print(f"| | {sizes[0]:,} messages | {sizes[1]:,} | Growth |\n|---|---|---|---|")
    for name, value in small.items():
        print(f"| {name} | {short(value)} | {short(large[name])} | {large[name] / value:.1f}× |")


if __name__ == "__main__":
    main()
