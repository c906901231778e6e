"""How time and memory grow with ten times the messages.

    python -m benchmarks.growth CORPUS [--messages 3000000]

The messages are made from CORPUS, but are no copies of it: the vocabulary keeps growing.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.made_up import chat_like, write_chat
from benchmarks.measuring import load, mean_milliseconds, run, short, spread
from markov import Message
from markov.importers import read_messages


def measure(corpus: list[Message], size: int, folder: Path) -> dict[str, float]:
    file = write_chat(folder / "messages.jsonl", chat_like(corpus), size)
    database = folder / f"{size}.db"
    learning = run("bot.cli", "train", file, "--db", database)
    cold = run("bot.cli", "generate", "--db", database)
    model, prompts = load(database), [m.text for m in spread(corpus, 400)]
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
