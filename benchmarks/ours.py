"""Our side of compare.py. A job whose peer stores nothing uses `Model`; the others use `Brain`."""

import asyncio
import time

from benchmarks.measuring import load, mean_milliseconds, resident_megabytes, run_job, spread, texts
from markov import Brain, Model, Tokeniser
from markov.importers import read_messages


def memory(work):
    before, model = resident_megabytes(), load(work / "ours.db")
    model.generate()
    return resident_megabytes() - before


def sentence(work):
    model = load(work / "ours.db")
    return mean_milliseconds(lambda _: model.generate(), range(2000))


def reply(work):
    return mean_milliseconds(load(work / "ours.db").reply, spread(texts(work, "test"), 200))


def learn_one(work):
    model = load(work / "ours.db")
    return mean_milliseconds(
        lambda text: (model.learn(text), model.generate()), spread(texts(work, "test"), 200)
    )


def forget_one(work):
    model = load(work / "ours.db")
    ids = [model.corpus.ledger.id_of(n) for n in spread(range(len(model.corpus.ledger)), 200)]
    return mean_milliseconds(lambda id: (model.forget(message=id), model.generate()), ids)


def live(work):
    messages = list(read_messages(work / "test.jsonl"))[:2000]

    async def learn():
        async with Brain.open(work / "ours.db") as brain:
            start = time.perf_counter()
            for first in range(0, len(messages), 50):
                await asyncio.gather(*map(brain.learn, messages[first : first + 50]))
            return (time.perf_counter() - start) / len(messages) * 1000

    return asyncio.run(learn())


def score_one(work):
    model = Model.from_texts(texts(work, "train")[:20_000])
    # The first call fits the model, as the peer's `fit` does outside its timing.
    model.score("")
    return mean_milliseconds(model.score, spread(texts(work, "test"), 30) * 10)


def score_file(work):
    split = Tokeniser().tokens
    learned, lines = ([" ".join(split(t)) for t in texts(work, name)] for name in ("train", "test"))
    lines = [" ".join(line.split()) for line in lines]
    model = Model.from_texts(learned, Tokeniser(pretokenized=True))
    with (work / "model.arpa").open("w", encoding="utf-8") as arpa:
        arpa.writelines(model.arpa())
    (work / "tokens.txt").write_text("\n".join(lines), "utf-8")
    tokens = sum(len(line.split()) + 1 for line in lines)
    model.score("")
    spent = mean_milliseconds(
        lambda _: [s.log10_probability for s in model.score_all(lines, by_token=False)], [1]
    )
    return spent / tokens * 1000


if __name__ == "__main__":
    run_job(globals())
