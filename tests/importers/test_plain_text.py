import random

import pytest

from markov.text.sentences import split_sentences
from tests.importers.reading import SAMPLE_FILES, SAMPLES, messages, refusal, report, sample, texts


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mrs. Abel paid 3.50 to Dr. Fenn.", "He left."],
        ['"Is anyone there?" called Ann.', '"No!"', "(Nobody was.)", "Odd…"],
        ["J. R. Smith saw No. 5, e.g. on Monday.", "So did I.", "Then he said no.", "Why?!"],
        ["1. Boil the water.", "Привет.", "¿Qué tal?"],
        ["寒いですね。", "「はい。」と言った。"],
    ],
)
def test_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_only_a_blank_line_ends_a_paragraph():
    assert split_sentences("A title\r\n \r\nIt was\r\nlate.\n") == ["A title", "It was late."]
    assert split_sentences(" \n\n") == []


@pytest.mark.parametrize(
    "lines",
    [
        ["hello"],
        ["Oh", "But if you leave the team then something bad happens,", "Shared is better."],
        ["It broke again. I tried twice. " * 10 + "Any ideas?", "Try a third time."],
        ["hi, there", "ok, fine", "yes, sure"],
        ["call, text", "name, message", "whatever works", "ok"],
        ["hey, how are you", "what goes in the form?", "name, comment", "ok, thanks", "sure, fine"],
        ['{"a":1} is valid json'],
        ['["a"] is a list', "so it is"],
        ["おはようございます。今日は寒いですね。", "はい。そうですね。"] * 9,
        ["[ok] sure", "<3", "12:30 works", "BZh no"],
        ["<ann> is who said so", "really"],
        ["The first line is a whole sentence of its own."] * 5,
    ],
)
def test_chat_is_read_as_lines(lines, save):
    assert texts(save("\n".join(lines), "chat.txt")) == lines


def test_one_sentence_a_line_is_not_prose(save):
    words = ["the", "<unk>", "N", "mr.", "company", "said", "$"]
    draw = random.Random(1)
    lines = (" ".join(draw.choices(words, k=draw.randint(3, 30))) for _ in range(300))
    assert report(save("".join(f" {line} \n" for line in lines))).format == "lines"


def test_prose_with_a_paragraph_on_each_line(save):
    paragraph = "The tide came in over the flats. " * 10
    assert texts(save(f"Title\n{paragraph}\n{paragraph}\n{paragraph}\n")) == [
        "Title",
        *["The tide came in over the flats."] * 30,
    ]


def test_japanese_paragraphs_are_prose(save):
    sentence = "潮が干潟の上に静かに満ちてきた。"
    assert texts(save(f"{sentence * 6}\n" * 3)) == [sentence] * 18


def test_prose_with_no_paragraphs_loses_nothing(save):
    path = save("It rained. The tide\ncame in.\n" * 10_000)
    assert texts(path, format="prose") == ["It rained.", "The tide came in."] * 10_000


@pytest.mark.parametrize("name", SAMPLE_FILES)
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\r"), ("utf-16", "\r\n"), ("utf-16-be", "\n")]
)
def test_samples_saved_again(name, encoding, ending, save):
    path = save(sample(name).replace("\n", ending).encode(encoding))
    assert messages(path) == messages(SAMPLES / name)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("text", ["café", "it’s £5 – “fine”", "Grüße aus Köln", "¿mañana?"])
def test_short_files(text, encoding, save):
    assert texts(save(text.encode(encoding))) == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding, save):
    path = save(("plain words here\n" * 20_000 + "café\n").encode(encoding))
    assert texts(path)[-1] == "café"


def test_windows_1252_is_reported(save):
    assert "1252" in report(save("ação, päivää".encode("cp1252"))).notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("привет, как дела?", "cp1251"), ("今日はとても寒いですね", "cp932"), ("안녕하세요", "cp949")],
)
def test_other_old_encodings_are_refused_not_garbled(text, encoding, save):
    assert "UTF-8" in refusal(save(f"{text}\n".encode(encoding) * 20))


@pytest.mark.parametrize("lines_before", [5, 20_000])
def test_mixed_encodings_are_refused(lines_before, save):
    assert "mixes" in refusal(save("déjà vu\n".encode() * lines_before + b"caf\xe9 noir\n"))
