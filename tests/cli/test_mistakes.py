"""A first user's mistakes are answered with what to type instead."""


import pytest

from tests.chatter import SAMPLE

trained = pytest.mark.usefixtures("_trained")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("complete the best thing", "in quotes"),
        ("reply hello there", "in quotes"),
        ("generate pizza", "--about"),
        ("generate book.txt", "--corpus"),
        ("stats book.txt", "--corpus"),
        ("forget hello", "--phrase"),
        ("train book.txt --order 3", "each question"),
        ("train book.txt --keep-case", "each question"),
        ("chat --corpus book.txt", "markov train FILE --brain NAME"),
        ("chat book.txt", "markov train FILE --brain NAME"),
        ("--db x.db generate", "after the command"),
        ("generate --top-p 90", "--top-p must be"),
        ("generate --min-words 10 --max-words 2", "--min-words must be"),
        ("evaluate book.txt --order 0", "--order must be"),
    ],
)
def test_wrong_usage_says_what_to_type(run, line, advice):
    assert advice in run(*line.split(), status=2).stderr


@pytest.mark.parametrize("line", ["train a --nonsense", "--nonsense", "erase now"])
def test_other_wrong_usage_gets_no_advice(run, line):
    error = run(*line.split(), status=2).stderr.rstrip()
    assert error.endswith(("--nonsense'.", "--nonsense", "(now)"))


@pytest.mark.parametrize("command", [[], ["train"]])
def test_help_is_also_a_word(run, command):
    assert run("help", *command).stdout == run(*command, "--help").stdout


@pytest.mark.parametrize("command", ["score hi --corpus", "evaluate"])
def test_k_without_add_k_is_remarked_on(run, command):
    arguments = [*command.split(), SAMPLE, "--k", 2, "--order", 2]
    assert "--smoothing add-k" in run(*arguments).stderr
    assert "--k" not in run(*arguments, "--smoothing", "add-k").stderr
