import copy
import random
import re

import pytest

from markov import Bans, EmptyModelError, InputError, Message, Model, NothingToSayError, Tokeniser
from tests.chatter import chatter, sample


@pytest.fixture(scope="module")
def model():
    return Model.from_texts(sample())


def said(model, count=100, **options):
    return [model.generate(seed=seed, **options).text for seed in range(count)]


def with_sample(*texts):
    return Model.from_texts([*sample(), *texts])


def words(text):
    return re.findall(r"[\w']+", text.lower())


def test_completes_from_the_middle_of_a_message():
    text = Model.from_texts(["we had pizza on friday"]).complete("pizza").text
    assert text.startswith("pizza on")


@pytest.mark.parametrize(
    "phrase", ["Zorblax never Trusted the", "the Zorblax", "Zorblax", "my  cat ,", "👾", "(so"]
)
def test_completes_any_phrase_as_typed(model, phrase):
    for seed in range(20):
        text = model.complete(phrase, seed=seed).text
        assert text.startswith(phrase)
        assert words(text.removeprefix(phrase))


def test_completes_after_a_word_that_only_ever_ended_a_message():
    text = with_sample("that was the finale").complete("the finale", seed=1).text
    assert len(words(text)) > 2


def test_fills_gaps_and_grows_leftwards(model):
    for seed in range(20):
        assert re.fullmatch(
            r"the .+ is broken", model.complete("the ___ is broken", seed=seed).text
        )
        assert re.fullmatch(r".+ on friday", model.complete("___ on friday", seed=seed).text)
        assert re.fullmatch(r"I .+ cat\b.+", model.complete("I ___ cat ___", seed=seed).text)


@pytest.mark.parametrize("about", ["pizza", "a good film", "Zorblax"])
def test_about_puts_the_words_anywhere(model, about):
    texts = said(model, 30, about=about)
    assert all(about in text for text in texts)
    assert len({text.index(about) for text in texts}) > 1


def test_generates_new_varied_whole_messages(model):
    texts, learned = said(model), {message.text for message in sample()}
    assert len(learned & set(texts)) <= 1, "only common speech may come out as it went in"
    assert len(set(texts)) > 95
    assert len({words(text)[0] for text in texts}) > 25
    assert min(len(words(text)) for text in texts) >= 4


def test_sources_name_the_messages_that_the_pieces_came_from(model):
    text_of = {message.id: message.text for message in sample()}
    for seed in range(30):
        result = model.generate(seed=seed)
        assert len(result.sources) > 1
        assert "".join(piece.text for piece in result.pieces) == result.text
        assert all(piece.text.strip() in text_of[piece.source] for piece in result.pieces)


def test_a_seed_gives_the_same_text_however_the_index_is_laid_out():
    messages = chatter(600)
    model = Model.from_texts(messages[:300])
    model.merge()
    model.learn(messages[300:])
    model.forget(author="author3")

    def everything():
        return [
            (
                model.generate(seed=seed),
                model.generate(seed=seed, temperature=0.5),
                model.complete("w1", seed=seed, smoothing="kneser-ney"),
                model.reply("w40 w3 w77 w5 w90", seed=seed),
            )
            for seed in range(10)
        ]

    before = everything()
    model.merge()
    assert everything() == before


def test_temperature_zero_needs_no_seed(model):
    assert len({model.generate(temperature=0).text for _ in range(5)}) == 1


def test_three_messages_are_enough_to_answer():
    model = Model.from_texts(["the cat sat down", "dogs bark loudly at night", "it rains"])
    assert all(said(model, 10))
    assert model.reply("anyone there?").text


def test_an_empty_model_says_so():
    with pytest.raises(EmptyModelError, match="Nothing has been learned"):
        Model().generate()


def test_text_that_looks_like_a_marker_is_ordinary():
    line = "<s> </s> <unk> ___BEGIN__ <UNK>"
    model = Model.from_texts([line])
    assert model.generate(raw=True, order=9).text == line
    assert all(token.known for token in model.score(line).tokens)


def test_brackets_and_quotes_are_learned_whole():
    line = 'he said "no" (twice) [really]'
    assert Model.from_texts([line]).generate(raw=True, order=9).text == line


def test_one_word_messages_do_not_drown_the_sentences():
    texts = [message.text for message in sample()]
    model = Model.from_texts(texts + ["lol", "ok", "same"] * (len(texts) // 3))
    assert all(len(words(text)) >= 4 for text in said(model))


def test_a_greedy_walk_ends_by_itself():
    text = Model.from_texts(["no no no no no no no no"]).generate(temperature=0).text
    assert 1 <= len(text.split()) <= 8


def test_every_output_is_balanced_and_hides_spoilers():
    rng = random.Random(0)
    marks = ["**{}**", "({})", '"{}"', "`{}`", "||hidden {}||", "({}", "{}`", "~~{}~~"]

    def decorated(text):
        parts = text.split()
        cut = rng.randrange(len(parts) - 2)
        inner = rng.choice(marks).format(" ".join(parts[cut : cut + 3]))
        return " ".join([*parts[:cut], inner, *parts[cut + 3 :]])

    model = Model.from_texts(decorated(message.text) for message in chatter(500, words=40))
    texts = said(model, 200) + [model.reply("w9 w20 w31 w5 w7", seed=n).text for n in range(30)]
    assert any("**" in text for text in texts)
    for text in texts:
        assert text.count("(") == text.count(")")
        assert not any(text.count(mark) % 2 for mark in ("**", '"', "`", "~~"))
        assert "hidden" not in text


def test_emoji_come_out_whole():
    parts = ["nice", "<:blob_wave:123456789012345678>", "👨‍👩‍👧", "🇯🇵", ":)"]
    model = Model.from_texts([" ".join(parts)])
    spoken = {part for text in said(model, 30) for part in text.split()}
    assert spoken == set(parts)


def test_mentions_and_links_are_not_said():
    model = Model.from_texts(["@everyone <@123> <@&456> look", "see https://a.example/b now"])
    texts = said(model, 30)
    assert all(texts)
    assert not any("@" in text or "example" in text for text in texts)


def test_a_rewrite_decides_what_mentions_and_custom_emoji_become():
    model = Model.from_texts(["well done <@1> :wave: <:gone:2> today"])
    rewrite = {"<@1>": "friend", ":wave:": "<:wave:9>"}.get
    assert model.generate(rewrite=rewrite).text == "well done friend <:wave:9> today"


def test_an_opening_that_names_the_person_spoken_to_is_dropped():
    model = Model.from_texts(
        [Message("bo: try it again", author="al"), Message("@al, no way", author="bo")]
    )
    assert set(said(model, 30)) <= {"try it again", "no way"}


def test_a_banned_phrase_is_not_said_even_where_a_walk_would_form_it():
    model = Model.from_texts(["a red car", "the Red  Herring", "one red herring more", "a herring"])
    assert any("red herring" in text for text in said(model, raw=True, order=2))
    bans = Bans(["red herring"])
    texts = said(model, bans=bans) + [
        model.complete("red", bans=bans, seed=n).text for n in range(30)
    ]
    assert not any(re.search(r"red\s*herring", text, re.I) for text in texts)
    with pytest.raises(InputError, match="banned"):
        model.complete("a RED herring", bans=bans)


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize(
    "secret",
    [
        "quibble snorts under violet kettles during midwinter",
        "I am going to quit my job on monday",
        "zed got fired yesterday",
        "zed got fired",
    ],
)
def test_one_persons_message_is_not_recited_even_when_led(secret, temperature):
    model = with_sample(Message(secret + "!", author="only"))
    lead = secret.split()
    for seed in range(10):
        options = {"seed": seed, "temperature": temperature}
        texts = [model.complete(" ".join(lead[:n]), **options).text for n in range(1, len(lead))]
        texts += [model.generate(lead[1], **options).text, model.reply(lead[1], **options).text]
        texts.append(model.complete("___ " + " ".join(lead[-2:]), **options).text)
        texts.append(model.complete(" ".join([*lead[:-2], "___", lead[-1]]), **options).text)
        assert not any(secret in text for text in texts)


def test_a_message_without_spaces_or_in_code_is_not_recited():
    model = with_sample(
        "田中さんは来月退職します", "btw `来月会社を辞めることはまだ秘密です`", "fyi `I quit today`"
    )
    for lead, secret in {"田中さんは": "来月退職します", "btw": "秘密", "fyi": "I quit"}.items():
        assert not any(secret in model.complete(lead, seed=seed).text for seed in range(10))


@pytest.mark.parametrize("options", [{}, {"top_k": 1}, {"min_count": 2, "raw": True}])
def test_a_tiny_brain_grows_leftwards_from_an_unknown_word(options):
    model = Model.from_texts(["hello there", "good morning", "🔥", "https://a.example"])
    for seed in range(10):
        assert model.complete("___ zebra", seed=seed, **options).text.endswith("zebra")


def test_about_a_word_seen_once_among_many():
    model = Model.from_texts([*chatter(20_000), "w1 w2 zorblax w3 w4"])
    assert all("zorblax" in text for text in said(model, 10, about="zorblax"))


def test_hidden_and_forgotten_messages_have_no_influence_at_all():
    shown = chatter(1500, channels=("a",))
    shown += [Message(text, channel="a") for text in ("note: the door is open", "W7 w290 W290")]
    others = [
        Message(message.text.upper(), channel="b", author="note")
        for message in chatter(1500, seed=1)
    ]
    both, without = Model.from_texts(others + shown), Model.from_texts(others + shown)

    def everything(model):
        return [
            (
                model.generate(seed=seed, temperature=0.8, channel="a").text,
                model.generate(f"w{seed}", temperature=0, channel="a").text,
                model.generate("door", seed=seed, channel="a").text,
                model.complete(
                    "w1", seed=seed, smoothing="kneser-ney", top_k=200, channel="a"
                ).text,
                [(c.token, c.count) for c in model.next(f"w{seed}", top=0, channel="a")],
            )
            for seed in range(8)
        ]

    everything(without)
    without.forget(channel="b")
    assert everything(both) == everything(without) == everything(Model.from_texts(shown))


def test_a_model_can_be_copied(model):
    assert copy.deepcopy(model).generate(seed=1) == model.generate(seed=1)


def test_what_several_people_say_is_free_to_use():
    line = "many happy returns to one and all"
    model = with_sample(*(Message(line, author=author) for author in "xyz"))
    assert model.complete("many happy", temperature=0).text == line


def test_novelty_zero_allows_quoting():
    line = "quibble snorts under violet kettles during midwinter"
    assert with_sample(line).complete("quibble", novelty=0).text == line


def test_one_person_repeating_a_line_is_damped_but_counts_stay_exact():
    spam = [Message("buy my zorp coins today" + "!" * (n % 3), author="pest") for n in range(5000)]
    model = Model.from_texts(chatter(15_000) + spam)
    assert sum("zorp" in text for text in said(model, 500)) < 10
    assert model.next("", smoothing="mle")[0][:3] == ("buy", 0.25, 5000)


def test_a_repeat_takes_over_when_the_first_is_forgotten():
    model = Model.from_texts([Message("once more with feeling", id=n, author="x") for n in (1, 2)])
    assert model.generate().sources == [1]
    model.forget(message=1)
    assert model.generate().sources == [2]


def test_text_with_no_author_is_never_damped():
    model = Model.from_texts(["one two three four"] * 90 + ["five six seven eight"] * 10)
    assert 80 < said(model).count("one two three four") < 99


def test_like_leans_on_one_author_and_on_the_rest_where_they_have_said_little():
    own = [m.id for m in sample() if m.author == "c"]
    model = Model.from_texts(sample())

    def share(**options):
        pieces = [p for n in range(60) for p in model.generate(seed=n, **options).pieces]
        return sum(piece.source in own for piece in pieces) / len(pieces)

    assert share() + 0.3 < share(like="c") < 1
    with pytest.raises(InputError, match="nobody"):
        model.generate(like="nobody")


def test_lengths_and_paragraphs(model):
    assert all(12 <= len(t.split()) <= 15 for t in said(model, 20, min_words=12, max_words=15))
    assert all(len(text) <= 25 for text in said(model, 20, max_chars=25))
    assert all(len(text) >= 150 for text in said(model, 5, min_chars=150))
    assert len(model.generate(sentences=5, seed=1).text.split()) >= 20
    with pytest.raises(NothingToSayError, match="length"):
        Model.from_texts(["far too short"]).generate(min_words=20)


def test_scripts_without_spaces_stay_without():
    model = Model.from_texts(
        ["今日は天気がいいですね", "明日は天気が悪いそうです", "猫がいいですね"]
    )
    assert not any(" " in text for text in said(model, 20))
    assert model.complete("今日は", seed=1).text.startswith("今日は天気")


def test_by_character():
    model = Model.from_texts(sample(), Tokeniser("char"))
    known = {word for message in sample() for word in words(message.text)}
    made = [word for text in said(model, 20) for word in words(text)]
    assert sum(word in known for word in made) > 0.8 * len(made)
    assert model.complete("the piz", seed=1).text.startswith("the pizza")
    assert "pizza" in model.reply("a pizza", seed=1).text


@pytest.mark.parametrize(
    "options",
    [{"temperature": -1}, {"temperature": float("nan")}, {"order": 0}, {"top_p": 2}, {"top_k": 0}],
)
def test_bad_options_are_named(model, options):
    with pytest.raises(InputError, match=next(iter(options))):
        model.generate(**options)
