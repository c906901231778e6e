"""The perplexities and timings in docs/models.md.

python benchmarks/perplexity.py treebank        (needs `pip install treebank kenlm`)
python benchmarks/perplexity.py chat FILE...    the last 5 % of each, known words
python benchmarks/perplexity.py speed FILE... [--unit char]
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from markov import Model, Tokeniser
from markov.importers import read_messages
from markov.lm.evaluation import hold_out
from markov.options import SMOOTHINGS
from markov.text.tokeniser import Unit

HELD_OUT = 0.05


def penn_treebank() -> None:
    import kenlm
    import treebank

    train, test = (treebank.penn[part].splitlines() for part in ("train", "test"))
    model = Model.from_texts(train, Tokeniser(pretokenized=True))
    results = model.evaluate(test, orders=[3, 5]) + model.evaluate(test, smoothings=["adaptive"])
    for result in results:
        print(f"{result.smoothing} {result.order}: {result.perplexity:.2f}")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.arpa")
        path.write_text("".join(model.arpa(order=5)), encoding="utf-8")
        theirs = kenlm.Model(str(path))
    # The treebank's own <unk> is an ordinary word, which the file spells %3Cunk>.
    gaps = [
        abs(ours.log10_probability - theirs.score(line.replace("<unk>", "%3Cunk>")))
        for line, ours in zip(test, model.score_all(test, order=5), strict=True)
    ]
    print(f"largest gap from kenlm in {len(gaps):,} sentences: {max(gaps):.6f}")


def chat(path: Path) -> None:
    train, test = hold_out(list(read_messages(path)), HELD_OUT)
    model = Model.from_texts(train)
    # Repeated announcements flatter a cache, so the test is also run without any repeat.
    first_time = list({message.text: message for message in reversed(test)}.values())[::-1]
    for name, messages in (("all", test), ("no repeats", first_time)):
        plain, adaptive = (
            result.perplexity_known
            for result in model.evaluate(messages, order=5, smoothings=["kneser-ney", "adaptive"])
        )
        print(f"{path.name}, {name}: {plain:.1f}, adaptive {adaptive:.1f}, {adaptive / plain:.3f}")


def speed(path: Path, unit: Unit) -> None:
    train, test = hold_out(list(read_messages(path)), HELD_OUT)
    model = Model.from_texts(train, Tokeniser(unit))
    texts = [message.text for message in test]
    print(f"{path.name} by {unit}: ms for the first call / the median of later ones")
    for smoothing in SMOOTHINGS:
        print(f"{smoothing:12}", *timings(model, smoothing, texts), sep="  ", flush=True)


def timings(model: Model, smoothing: str, texts: Sequence[str]) -> list[str]:
    def learn_then_next(text: str) -> None:
        model.learn(text)
        model.next(text[:20], smoothing=smoothing)

    verbs: dict[str, Callable[[str], object]] = {
        "next": lambda text: model.next(text[:20], smoothing=smoothing),
        "score": lambda text: model.score(text, smoothing=smoothing),
        "generate": lambda text: model.generate(seed=len(text), smoothing=smoothing),
        "learn, next": learn_then_next,
    }
    cells = []
    for name, verb in verbs.items():
        first, *later = (1000 * seconds(verb, text) for text in texts[:16])
        cells.append(f"{name} {first:.0f} / {median(later):.1f}")
    tokens = sum(len(model.tokens(text)) + 1 for text in texts)
    bulk = seconds(lambda: list(model.score_all(texts, by_token=False, smoothing=smoothing)))
    evaluating = seconds(lambda: model.evaluate(texts, smoothings=[smoothing]))
    return [*cells, f"file {tokens / bulk / 1000:,.0f}k tokens/s", f"evaluate {evaluating:.1f} s"]


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("job", choices=["treebank", "chat", "speed"])
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--unit", choices=["word", "char"], default="word")
    arguments = parser.parse_args()
    if arguments.job == "treebank":
        penn_treebank()
    elif not arguments.files:
        parser.error("Name at least one file.")
    for path in arguments.files:
        if arguments.job == "chat":
            chat(path)
        else:
            speed(path, arguments.unit)


if __name__ == "__main__":
    main()
