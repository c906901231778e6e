"""Every format. To add one, write its module and list it here."""

from markov.importers import jsonl, lines, prose
from markov.importers.format import Format
from markov.importers.source import Source

# A file belongs to the first that recognises it, so the particular come before the general.
ALL = (jsonl.FORMAT, prose.FORMAT, lines.FORMAT)
FORMATS = tuple(format.name for format in ALL)


def choose_format(source: Source) -> Format:
    if source.options.format:
        return ALL[FORMATS.index(source.options.format)]
    return next(format for format in ALL if format.recognises(source))
