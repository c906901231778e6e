"""Prose to sentences."""

import re

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_CLOSERS = "\"'”’»)]_*」』）"
_OPENERS = "\"'“‘„«([_*¿¡"
_CLOSING = f"[{re.escape(_CLOSERS)}]*+"
# Chinese and Japanese put no space after a stop, and a quotation's own stop ends nothing.
_STOP = re.compile(rf"(?<![.!?…])[.!?…؟।]++{_CLOSING} |[。！？]++(?![」』）])")
_WRAPPED_UNSPACED = re.compile(r"(?<=[\u3001-\u9fff，！？])\r?\n(?=[\u3001-\u9fff])")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+")
_ABBREVIATIONS = re.compile(
    r"(?:Mrs?|Ms|Mx|Messrs|Mme|Mlle|Dr|Prof|Rev|Hon|St|Mt|Sra?|Jr|Capt|Col|Gen|Lt|Sgt|Gov|Sen|Rep"
    r"|vs|cf|viz)\."
)
_BEFORE_A_NUMBER = re.compile(
    r"(?:nos?|nr|pp?|vol|ch|fig|art|approx|ca|jan|feb|mar|apr|aug|sept?|oct|nov|dec)\.", re.I
)


def split_sentences(text: str) -> list[str]:
    """The sentences of `text`. A blank line ends a paragraph; other line breaks are spaces."""
    return [sentence for part in _BLANK_LINE.split(text) for sentence in _split_paragraph(part)]


def ends_with_stop(text: str) -> bool:
    return text.rstrip().rstrip(_CLOSERS).endswith(tuple(".!?…؟।。！？"))


def _split_paragraph(paragraph: str) -> list[str]:
    text = " ".join(_WRAPPED_UNSPACED.sub("", paragraph).split())
    sentences = []
    start = 0
    for stop in _STOP.finditer(text):
        end = stop.end()
        if not stop[0].endswith(" ") or _ends_sentence(text, start, end):
            sentences.append(text[start:end].strip())
            start = end
    if rest := text[start:].strip():
        sentences.append(rest)
    return sentences


def _ends_sentence(text: str, start: int, end: int) -> bool:
    """Whether the stop and the space just before `end` close the sentence begun at `start`."""
    word_start = max(start, text.rfind(" ", start, end - 1) + 1)
    word = text[word_start : end - 1].rpartition("--")[2].rpartition("—")[2].lstrip(_OPENERS)
    following = text[end : end + 8].lstrip(_OPENERS)[:1]
    if following.islower() or _ABBREVIATIONS.fullmatch(word):
        return False
    if following.isdigit() and _BEFORE_A_NUMBER.fullmatch(word):
        return False
    numbers_a_list = word_start == start and word[:-1].isdigit()
    return not numbers_a_list and (word == "I." or not _INITIALS.fullmatch(word))
