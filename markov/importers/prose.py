"""Books and articles, learned a sentence at a time."""

from itertools import pairwise

from markov.importers.format import Entries, Format
from markov.importers.source import Source
from markov.message import MAX_MESSAGE_CHARS, Message
from markov.text.sentences import ends_with_stop, split_sentences

_WRAP_WIDTHS = range(40, 133)


def recognises(source: Source) -> bool:
    lines = [line.strip() for line in source.head_lines]
    return _is_wrapped(lines) or _has_a_paragraph_a_line(lines)


def read(source: Source) -> Entries:
    wrapped = not _has_a_paragraph_a_line([line.strip() for line in source.head_lines])
    paragraph = ""
    for line in source.lines():
        paragraph += line + "\n"
        if not wrapped or not line.strip():
            yield from map(Message, split_sentences(paragraph))
            paragraph = ""
        elif len(paragraph) > 2 * MAX_MESSAGE_CHARS:
            # An endless paragraph: keep only the sentence that may still be going on.
            sentences = split_sentences(paragraph)
            paragraph = sentences.pop()[: MAX_MESSAGE_CHARS + 1] + "\n"
            yield from map(Message, sentences)
    yield from map(Message, split_sentences(paragraph))


def _is_wrapped(lines: list[str]) -> bool:
    """Whether the lines break at a margin, in mid-sentence, rather than where a message ends."""
    breaks = [(line, after) for line, after in pairwise(lines) if line and after]
    if len(breaks) < 2:
        return False
    width = sorted(len(line) for line, _ in breaks)[len(breaks) * 9 // 10]
    # Counted in characters, so that a book's table of contents weighs little.
    at_margin = sum(
        len(line)
        for line, after in breaks
        if 0.85 * width < len(line) + 1 + len(after.split()[0]) and len(line) < 1.15 * width
    )
    stops = sum(ends_with_stop(line) for line, _ in breaks)
    paragraph_ends = [line for line, after in pairwise([*lines, ""]) if line and not after]
    inner_stops = sum(len(split_sentences(line)) - 1 for line in lines if line)
    return (
        width in _WRAP_WIDTHS
        and at_margin > 0.8 * sum(len(line) for line, _ in breaks)
        and stops < len(breaks) / 2
        and (inner_stops > len(breaks) / 8 or _mostly_stopped(paragraph_ends))
    )


def _has_a_paragraph_a_line(lines: list[str]) -> bool:
    """Whether most of the text is in long lines that hold several finished sentences."""
    paragraphs = [line for line in lines if len(line) > 250 and len(split_sentences(line)) > 1]
    most_of_the_text = sum(map(len, paragraphs)) > sum(map(len, lines)) / 2
    return most_of_the_text and (len(lines) == 1 or _mostly_stopped(list(filter(None, lines))))


def _mostly_stopped(lines: list[str]) -> bool:
    return sum(map(ends_with_stop, lines)) >= len(lines) / 2


FORMAT = Format("prose", recognises, read)
