"""The peers' side of compare.py, each used as its own documentation recommends."""

from benchmarks.measuring import mean_milliseconds, resident_megabytes, run_job, spread, texts


def _chain(lines):
    import markovify

    # By default it drops any message with a bracket or a quote, which would be less work than ours.
    return markovify.NewlineText("\n".join(lines), well_formed=False)


def _loaded(work):
    import markovify

    return markovify.NewlineText.from_json((work / "markovify.json").read_text())


def markovify_build(work):
    _chain(texts(work, "train"))


def markovify_learn(work):
    (work / "markovify.json").write_text(_chain(texts(work, "train")).to_json())


def markovify_cold(work):
    return _loaded(work).make_sentence()


def markovify_memory(work):
    import markovify  # noqa: F401

    before, model = resident_megabytes(), _loaded(work)
    model.make_sentence()
    return resident_megabytes() - before


def markovify_sentence(work):
    model = _loaded(work).compile(inplace=True)
    return mean_milliseconds(lambda _: model.make_sentence(), range(2000))


def markovify_learn_one(work):
    import markovify

    model = _loaded(work)
    new = spread(texts(work, "test"), 3)
    return mean_milliseconds(lambda t: markovify.combine([model, _chain([t])]).make_sentence(), new)


def markovify_forget_one(work):
    lines = texts(work, "train")
    return mean_milliseconds(lambda n: _chain(lines[n:]).make_sentence(), [1])


def _cobe(work):
    from cobe.brain import Brain

    return Brain(str(work / "cobe.db"))


def cobe_learn(work):
    brain = _cobe(work)
    brain.start_batch_learning()
    for text in texts(work, "train"):
        brain.learn(text)
    brain.stop_batch_learning()


def cobe_reply(work):
    return mean_milliseconds(_cobe(work).reply, spread(texts(work, "test"), 20))


def cobe_live(work):
    return mean_milliseconds(_cobe(work).learn, texts(work, "test")[:2000])


def nltk_score_one(work):
    from nltk.lm import KneserNeyInterpolated
    from nltk.lm.preprocessing import pad_both_ends, padded_everygram_pipeline
    from nltk.util import ngrams

    from markov import Tokeniser

    split, model = Tokeniser().tokens, KneserNeyInterpolated(3)
    model.fit(*padded_everygram_pipeline(3, [split(t) for t in texts(work, "train")[:20_000]]))
    return mean_milliseconds(
        lambda text: model.perplexity(list(ngrams(pad_both_ends(split(text), 3), 3))),
        spread(texts(work, "test"), 30),
    )


def kenlm_score_file(work):
    """The model and the lines are those that our side wrote."""
    import kenlm

    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    model = kenlm.Model(str(work / "model.arpa"), config)
    lines = (work / "tokens.txt").read_text("utf-8").split("\n")
    tokens = sum(len(line.split()) + 1 for line in lines)
    return mean_milliseconds(lambda _: [model.score(line) for line in lines], [1]) / tokens * 1000


if __name__ == "__main__":
    run_job(globals())
